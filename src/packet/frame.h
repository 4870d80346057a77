#pragma once

#include <stdint.h>

/* What BPF_PROG_TEST_RUN shows a program as one piece. */
enum {
    FRAME_MIN = 14,
    FRAME_MAX = 3520,
};

/* An Ethernet frame as XDP would see it. The bytes are borrowed. */
struct frame {
    const uint8_t *data;
    uint32_t len;
    int64_t time_ns; /* capture time since 1970; 0 if unknown */
};
