/* Classic BPF, free of pcap.h, whose `struct bpf_insn` clashes with the kernel's.
 * The opcode macros come from either <linux/filter.h> or <pcap/bpf.h>. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct classic_insn {
    uint16_t code;
    uint8_t jt, jf;
    uint32_t k;
};

enum {
    CLASSIC_MAX_INSNS = 4096,
    CLASSIC_MEMORY_WORDS = 16,
};

/* A filter over Ethernet frames that matches by returning other than 0. It is valid: known
 * opcodes, forward jumps within the program, a return at the end, no constant divisor of 0, no
 * constant shift over 31, and no memory word read before it is written. A and X start at 0. */
struct classic {
    const struct classic_insn *insns;
    size_t count;
    struct classic_insn room[48]; /* holds `insns` for a rule whose code is made on demand */
};
