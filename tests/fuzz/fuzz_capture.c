/* Any bytes are a capture whose frames are whole and accounted for, or are refused as bad input. */
#include "fuzz.h"

#include <string.h>
#include <sys/mman.h>

#include "base/fd.h"
#include "packet/source.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    scoped_fd int fd = memfd_create("capture", 0);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(GError) error = NULL;
    struct frame frame;
    size_t frames = 0;

    g_assert_true(write(fd, data, size) == (ssize_t)size);
    g_autoptr(Source) source = source_open((const char *[]){path, NULL}, &error);

    for (; source && source_next(source, &frame, &error); frames++) {
        g_assert_true(frame.len >= FRAME_MIN && frame.len <= FRAME_MAX && frame.time_ns >= 0);
        g_free(g_memdup2(frame.data, frame.len));
    }
    g_autoptr(json_t) account = source ? source_account(source) : NULL;

    g_assert_true(error ? error_status(error) == STATUS_USAGE
                        : json_get_number(account, "packets") == frames);
    return 0;
}
