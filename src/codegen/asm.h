/* An eBPF assembler for one function, with labels. It removes what the verifier would refuse as
 * unreachable, and relays jumps that are too long for 16 bits. */
#pragma once

#include <glib.h>
#include <linux/bpf.h>
#include <stdbool.h>
#include <stdint.h>

enum reg {
    R0,
    R1,
    R2,
    R3,
    R4,
    R5,
    R6,
    R7,
    R8,
    R9,
    R10
};

typedef uint32_t label_t;

/* A jump is relayed when it gets this long. Constant blinding triples a program's length, and the
 * jump must still fit. */
enum {
    ASM_REACH = 9000
};

struct asm_link {
    uint32_t position;
    uint32_t symbol; /* from object.h */
};

struct assembler;

struct assembler *asm_new(void);
void asm_free(struct assembler *as);

typedef struct assembler Assembler;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Assembler, asm_free)

label_t asm_label(struct assembler *as);
void asm_place(struct assembler *as, label_t label);

/* The instructions so far, an upper bound of the final count. */
size_t asm_size(const struct assembler *as);

/* `op` is a class and an operation, such as BPF_ALU | BPF_AND or BPF_ALU64 | BPF_MOV. */
void asm_imm(struct assembler *as, uint8_t op, enum reg dst, uint32_t imm);
void asm_reg(struct assembler *as, uint8_t op, enum reg dst, enum reg src);

/* Turns a big-endian value of 1, 2 or 4 bytes into a host one, or back. */
void asm_swap(struct assembler *as, enum reg dst, unsigned bytes);

void asm_load(struct assembler *as, unsigned bytes, enum reg dst, enum reg base, int16_t offset);
void asm_store(struct assembler *as, unsigned bytes, enum reg base, int16_t offset, enum reg src);

/* Loads a map, or the address of the object's constant data plus `offset`. */
void asm_symbol(struct assembler *as, enum reg dst, uint32_t symbol, uint32_t offset);

/* `op` is such as BPF_JMP32 | BPF_JEQ. */
void asm_if_imm(struct assembler *as, uint8_t op, enum reg dst, uint32_t imm, label_t target);
void asm_if_reg(struct assembler *as, uint8_t op, enum reg dst, enum reg src, label_t target);
void asm_goto(struct assembler *as, label_t target);

void asm_call_helper(struct assembler *as, enum bpf_func_id helper);
void asm_call(struct assembler *as, uint32_t symbol);
void asm_exit(struct assembler *as);
void asm_return(struct assembler *as, uint32_t value);

/* What follows belongs to this rule, for listings; ASM_NO_RULE for shared code. */
#define ASM_NO_RULE UINT32_MAX
void asm_own(struct assembler *as, uint32_t rule);

/* Sends what follows out of line (or back), so that the usual path takes no branch. Such code must
 * not run off its end. Returns the setting before. */
bool asm_cold(struct assembler *as, bool cold);

/* Puts the out-of-line code gathered so far here, with a jump over it. asm_finish() puts the rest
 * at the end. */
void asm_flush_cold(struct assembler *as);

/* The instructions since the last flush. */
size_t asm_unflushed(const struct assembler *as);

struct asm_output {
    GArray *insns;  /* struct bpf_insn */
    GArray *owners; /* uint32_t for each instruction */
    GArray *links;  /* struct asm_link */
};

struct asm_output asm_finish(struct assembler *as);
