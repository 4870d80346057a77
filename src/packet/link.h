/* Turns a recorded packet into the Ethernet frame that XDP would have seen. */
#pragma once

#include "packet/capture.h"
#include "packet/frame.h"

enum link_outcome {
    LINK_WHOLE,
    LINK_PADDED,
    /* The rest give no frame. */
    LINK_TOO_SHORT,
    LINK_TOO_LONG,
    LINK_FOREIGN,
    LINK_UNKNOWN_TYPE,
    LINK_OUTCOMES,
};

/* The frame borrows from the record or from `room`. */
enum link_outcome link_convert(const struct record *record, uint8_t room[FRAME_MAX],
                               struct frame *frame);

/* Why a packet with this outcome was skipped. */
const char *link_reason(enum link_outcome outcome);

bool link_known(uint16_t linktype);

/* "NFLOG (239)". */
char *link_name(uint16_t linktype);
