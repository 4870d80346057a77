/* Egress filters that look the destination up in BPF maps. The program is named `filter`. */
#pragma once

#include "codegen/object.h"

/* The keys that the loader must put in one map. Every value is one byte, and is never read. */
struct denylist_map {
    char name[BPF_OBJ_NAME_LEN];
    GArray *keys;
};

/* Both take a denylist (rules/denylist.h), and append to `maps`, an array of struct denylist_map
 * whose keys the caller frees. With an empty list the program only returns. */
GBytes *denylist_lpm(enum hook hook, const GArray *list, GArray *maps);  /* a trie per family */
GBytes *denylist_hash(enum hook hook, const GArray *list, GArray *maps); /* a table per length */
