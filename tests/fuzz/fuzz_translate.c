/* Any classic BPF program and any frame: the layouts must give libpcap's verdict at every length.
 */
#include <linux/filter.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fuzz.h"
#include "support/oracle.h"

enum {
    HEADER = 14,
    PAYLOAD = 32,
    INSN = 4,
    MOST_INSNS = 24
};

/* Four bytes make an instruction that is nearly always valid. */
static void append_insn(GString *text, const uint8_t *bytes, unsigned room)
{
    static const uint32_t edges[] = {0x100,  0x4500, 0x7fff,     0x8000,
                                     0xff00, 0xffff, 0x80000000, ~0U};
    unsigned code = bytes[0], k = bytes[3] < 248 ? bytes[3] : edges[bytes[3] - 248];
    bool jumps = BPF_CLASS(code) == BPF_JMP;

    g_string_append_printf(text, ",%u %u %u %u", code, jumps ? bytes[1] % room : 0,
                           jumps ? bytes[2] % room : 0, code == (BPF_JMP | BPF_JA) ? k % room : k);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"merged", "indexed", NULL};
    uint8_t frame[HEADER + PAYLOAD] = {[12] = 8, [14] = 0x45};

    if (geteuid() != 0) {
        fputs("SKIP: loading programs needs root\n", stderr);
        _exit(0);
    }
    if (size < PAYLOAD + INSN)
        return 0;
    unsigned count = MIN((size - PAYLOAD) / INSN, MOST_INSNS);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GPtrArray) frames = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    struct agreement agreement = {0};

    g_string_printf(text, "%u", count + 3);
    for (unsigned i = 0; i < count; i++)
        append_insn(text, data + PAYLOAD + INSN * i, count - i + 2);
    g_string_append(text, ",22 0 0 0,6 0 0 1,6 0 0 0");
    g_autoptr(Rules) rules = rules_parse("fuzz", text->str, text->len, NULL);

    if (!rules)
        return 0;
    memcpy(frame + HEADER + 1, data + 1, PAYLOAD - 1);
    for (size_t length = HEADER; length <= sizeof(frame); length++)
        g_ptr_array_add(frames, g_bytes_new(frame, length));
    oracle_compare(rules, frames, names, &agreement);
    if (agreement.problem) {
        fprintf(stderr, "%s\n", agreement.problem);
        abort();
    }
    return 0;
}
