#include "packet/dump.h"

#include <errno.h>
#include <fcntl.h>
#include <pcap/pcap.h>
#include <stdlib.h>
#include <unistd.h>

struct dump {
    char *path;
    char *draft; /* NULL for a device or a pipe, which renaming would replace */
    pcap_t *format;
    pcap_dumper_t *dumper;
    int failure; /* errno of the first write that failed */
};

static int open_file(struct dump *dump)
{
    if (g_file_test(dump->path, G_FILE_TEST_EXISTS) &&
        !g_file_test(dump->path, G_FILE_TEST_IS_REGULAR))
        return open(dump->path, O_WRONLY | O_CLOEXEC);
    g_autofree char *draft = g_strconcat(dump->path, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);

    if (fd >= 0)
        dump->draft = g_steal_pointer(&draft);
    return fd;
}

struct dump *dump_open(const char *path, GError **error)
{
    g_autoptr(Dump) dump = g_new0(struct dump, 1);

    dump->path = realpath(path, NULL) ?: g_strdup(path);
    dump->format =
        pcap_open_dead_with_tstamp_precision(DLT_EN10MB, 65535, PCAP_TSTAMP_PRECISION_NANO);
    int fd = open_file(dump);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "wb");

    dump->dumper = file ? pcap_dump_fopen(dump->format, file) : NULL;
    if (dump->dumper)
        return g_steal_pointer(&dump);
    error_errno(error, STATUS_FAILED, errno, "cannot write %s", path);
    return NULL;
}

void dump_write(struct dump *dump, const struct frame *frame)
{
    struct pcap_pkthdr header = {
        {frame->time_ns / 1000000000, frame->time_ns % 1000000000}, frame->len, frame->len};

    pcap_dump((u_char *)dump->dumper, &header, frame->data);
    if (!dump->failure && ferror(pcap_dump_file(dump->dumper)))
        dump->failure = errno;
}

bool dump_finish(struct dump *dump, GError **error)
{
    if (dump->failure || pcap_dump_flush(dump->dumper) != 0 ||
        (dump->draft && rename(dump->draft, dump->path) != 0))
        return error_errno(error, STATUS_FAILED, dump->failure ?: errno, "cannot write %s",
                           dump->path);
    g_clear_pointer(&dump->draft, g_free);
    return true;
}

void dump_free(struct dump *dump)
{
    if (!dump)
        return;
    g_clear_pointer(&dump->dumper, pcap_dump_close);
    pcap_close(dump->format);
    if (dump->draft)
        unlink(dump->draft);
    g_free(dump->draft);
    g_free(dump->path);
    g_free(dump);
}
