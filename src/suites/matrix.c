#include "suites/matrix.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/log.h"

static struct guest nth_guest(const struct matrix *matrix, unsigned int n)
{
    struct guest guest = matrix->guest;

    guest.kernel = matrix->kernels->pdata[n / matrix->cmdlines->len];
    guest.cmdline = matrix->cmdlines->pdata[n % matrix->cmdlines->len];
    return guest;
}

bool matrix_run(const struct matrix *matrix, const char *const *argv, GError **error)
{
    unsigned int count = matrix->kernels->len * matrix->cmdlines->len, failures = 0;
    g_autoptr(GString) failed = g_string_new(NULL);
    enum status status = STATUS_OK;

    for (unsigned int i = 0; i < count; i++) {
        const struct guest guest = nth_guest(matrix, i);

        if (!guest_check(&guest, error))
            return false;
    }
    if (matrix->guest.out && !file_make_folder(matrix->guest.out, error))
        return false;
    if (matrix->guest.emulate)
        log_print(LOG_WARNING, "guests are emulated, without KVM: their results show behaviour, "
                               "not cost");
    for (unsigned int i = 0; i < count; i++) {
        const struct guest guest = nth_guest(matrix, i);
        g_autofree char *name =
            g_strconcat(guest.kernel, *guest.cmdline ? " with " : NULL, guest.cmdline, NULL);
        g_autoptr(GError) cause = NULL;

        log_print(LOG_NOTE, "guest %u of %u: %s", i + 1, count, name);
        if (guest_run(&guest, argv, &cause))
            continue;
        if (!interrupt_check(error))
            return false;
        log_print(LOG_ERROR, "%s: %s", name, cause->message);
        g_string_append_printf(failed, "\n  %s", name);
        if (failures++ == 0)
            status = error_status(cause);
    }
    return failures == 0 ||
           error_set(error, status, "%u of %u guests failed:%s", failures, count, failed->str);
}
