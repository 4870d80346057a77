/* A BPF object loaded into the kernel, inside the sandbox. */
#pragma once

#include <stdint.h>

#include "base/error.h"

struct bpf_object;
struct fill;

/* What to load. The bytes and strings are borrowed. */
struct program_spec {
    const char *name; /* for messages */
    GBytes *elf;
    const char *entry; /* NULL: `ruleset`, or else the only XDP program in no tail-call table */
    const struct fill *fill; /* map contents; may be NULL */
    bool dispatcher;         /* run all its programs under libxdp's dispatcher */
};

struct program;

/* A fresh load, with nothing pinned. STATUS_HOST if the kernel lacks a feature or would not JIT
 * the program, and STATUS_USAGE if the object is bad or past a kernel limit, which is named. */
struct program *program_load(const struct program_spec *spec, GError **error);

int program_fd(const struct program *program);

/* The descriptors (int) of all its programs, the entry first. */
const GArray *program_fds(const struct program *program);

/* Whether it calls a helper that moves the packet's bounds, which a repeated run would inherit. */
bool program_resizes(const struct program *program);

/* Makes the entry of a tail-called layout skip ahead, so that only the last `hops` calls are made.
 */
bool program_cut_chain(const struct program *program, unsigned hops, GError **error);

/* NULL under the dispatcher. */
struct bpf_object *program_object(const struct program *program);

void program_free(struct program *program);

typedef struct program Program;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)
