/* Writes frames to a pcap file, which appears only when it is whole. */
#pragma once

#include "base/error.h"
#include "packet/frame.h"

struct dump;

struct dump *dump_open(const char *path, GError **error);
void dump_write(struct dump *dump, const struct frame *frame);

/* Reports any failed write, or puts the file in place. */
bool dump_finish(struct dump *dump, GError **error);
void dump_free(struct dump *dump);

typedef struct dump Dump;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dump, dump_free)
