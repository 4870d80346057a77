#include "packet/dump.h"

#include <errno.h>
#include <pcap/pcap.h>

#include "base/file.h"

struct dump {
    struct draft draft;
    pcap_t *format;
    pcap_dumper_t *dumper;
    int failure; /* errno of the first write that failed */
};

struct dump *dump_open(const char *path, GError **error)
{
    g_autoptr(Dump) dump = g_new0(struct dump, 1);

    if (!draft_open(&dump->draft, path, error))
        return NULL;
    dump->format =
        pcap_open_dead_with_tstamp_precision(DLT_EN10MB, 65535, PCAP_TSTAMP_PRECISION_NANO);
    dump->dumper = pcap_dump_fopen(dump->format, dump->draft.file);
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
    return dump->failure ? error_errno(error, STATUS_FAILED, dump->failure, "cannot write %s",
                                       dump->draft.path)
                         : draft_finish(&dump->draft, error);
}

void dump_free(struct dump *dump)
{
    if (!dump)
        return;
    if (dump->dumper)
        dump->draft.file = NULL; /* the dumper closes it */
    g_clear_pointer(&dump->dumper, pcap_dump_close);
    g_clear_pointer(&dump->format, pcap_close);
    draft_clear(&dump->draft);
    g_free(dump);
}
