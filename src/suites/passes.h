/* The ways to run one loaded program over the packets. Means are gross ns per packet, indexed by
 * whether the packets pass the whole chain, and NaN where there are none. */
#pragma once

#include "kernel/counters.h"
#include "measure/quiet.h"
#include "suites/reservoir.h"
#include "suites/subject.h"

/* What is kept of one subject from load to load. */
struct track {
    const struct subject *subject;
    const GPtrArray *packets;
    struct quiet *quiet;
    uint8_t *expected;     /* each packet's verdict; NULL for a user's object */
    uint32_t fixed_repeat; /* 0: calibrate it */
    bool few;              /* repeat only a few of the packets, others in each round */
    unsigned round;

    uint32_t repeat;

    double *sums; /* each packet's time over that of its load, for `counts` loads */
    unsigned *counts;
    GArray *runs; /* some of the single runs' times */
};

void tracks_init(struct track *tracks, const GPtrArray *subjects, const GPtrArray *packets,
                 const struct rules *rules);
void track_forget(struct track *track);
void track_clear(struct track *track);

/* Runs each packet many times over. */
bool passes_repeat(struct track *track, int fd, double means[2], GError **error);

/* Runs each packet once, in order. */
bool passes_stream(struct track *track, int fd, double means[2], GError **error);

/* After passes_repeat(): the events per run, on packets that pass the whole chain. */
bool passes_count(struct track *track, int fd, const struct counters *counters,
                  double counts[COUNTERS], GError **error);

/* Each whole-chain packet's time, with the loads' differences taken out, around this mean. */
GArray *track_packet_means(const struct track *track, double mean);
