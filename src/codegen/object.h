/* Builds a standard ELF object with BTF, in memory. Maps, functions and data are known by the
 * symbol numbers that the assembler takes. */
#pragma once

#include "codegen/asm.h"

enum hook {
    HOOK_XDP,
    HOOK_TC,            /* the packet starts at its Ethernet header */
    HOOK_CGROUP_EGRESS, /* the packet starts at its IP header */
};

struct map_spec {
    enum bpf_map_type type;
    uint32_t key_size, value_size, max_entries, flags;
    bool pinned; /* by name, so that it outlives its loader */
};

struct object;

struct object *object_new(enum hook hook);
void object_free(struct object *object);

typedef struct object Object;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Object, object_free)

uint32_t object_add_map(struct object *object, const char *name, const struct map_spec *spec);

/* Declares a program, or a function that programs call with their context. */
uint32_t object_add_program(struct object *object, const char *name);
uint32_t object_add_function(struct object *object, const char *name);

/* Finishes the assembler's code as the body of a declared program or function. */
void object_define(struct object *object, uint32_t symbol, struct assembler *as);

/* Puts a program in the next slot of a program array, for the loader to fill in. */
void object_add_slot(struct object *object, uint32_t map, uint32_t program);

/* The symbol of the constant data, and a way to add to it, which gives the offset. */
enum {
    OBJECT_DATA = 0
};
uint32_t object_add_data(struct object *object, const void *data, size_t size);

GBytes *object_write(const struct object *object);
