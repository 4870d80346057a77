/* Facts about classic BPF's opcodes. */
#pragma once

#include <linux/filter.h>
#include <stdbool.h>
#include <stdint.h>

static inline bool classic_loads_packet(uint16_t code)
{
    return BPF_CLASS(code) <= BPF_LDX &&
           (BPF_MODE(code) == BPF_ABS || BPF_MODE(code) == BPF_IND || BPF_MODE(code) == BPF_MSH);
}

static inline uint32_t classic_load_size(uint16_t code)
{
    return BPF_SIZE(code) == BPF_B ? 1 : BPF_SIZE(code) == BPF_H ? 2 : 4;
}
