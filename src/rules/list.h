/* The shapes in which address lists come: plain, with columns, ipset save, nft sets, JSON. */
#pragma once

#include "rules/address.h"

/* Starts zeroed, but for `ranges`, to which addresses are appended. */
struct list {
    GArray *ranges;
    uint32_t open_line; /* where an nft set that is still open began */
};

enum list_outcome {
    LIST_TAKEN, /* the line gave any number of addresses */
    LIST_OTHER, /* it belongs to no list, and is unchanged */
    LIST_FAILED,
};

/* Reads a line as lines.h gives it. */
enum list_outcome list_line(struct list *list, char *text, uint32_t number, GError **error);

/* Checks that the file did not end within a set. */
bool list_finish(const struct list *list, const char *name, GError **error);
