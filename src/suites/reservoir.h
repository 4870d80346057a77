/* The packets that benchmark 1 times: a seeded sample of a stream of any length. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "packet/frame.h"

struct timed_packet {
    uint64_t number;
    bool whole; /* it passes the whole chain */
    uint32_t len;
    uint8_t data[];
};

struct reservoir {
    GRand *random;
    size_t size;
    uint64_t seen[2];   /* by `whole` */
    GPtrArray *kept[2]; /* a rare kind of packet keeps a place of its own */
};

struct reservoir reservoir_new(size_t size, uint32_t seed);
void reservoir_offer(struct reservoir *reservoir, const struct frame *frame, uint64_t number,
                     bool whole);

/* At most `size` of struct timed_packet, in their first order. Call it once. */
GPtrArray *reservoir_take(struct reservoir *reservoir);
void reservoir_clear(struct reservoir *reservoir);

typedef struct reservoir Reservoir;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reservoir, reservoir_clear)
