#include "base/error.h"

#include <stdlib.h>

static GQuark domain(void)
{
    return g_quark_from_static_string("dropbench");
}

bool error_set(GError **error, enum status status, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(domain(), status, format, args));
    va_end(args);
    return false;
}

bool error_errno(GError **error, enum status status, int errnum, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *what = g_strdup_vprintf(format, args);
    va_end(args);
    return error_set(error, status, "%s: %s", what, g_strerror(abs(errnum)));
}

enum status error_status(const GError *error)
{
    if (!error)
        return STATUS_OK;
    return error->domain == domain() ? (enum status)error->code : STATUS_FAILED;
}
