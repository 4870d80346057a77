/* The linear scan: one ruleset's code, which is the same in every linear layout. */
#pragma once

#include "codegen/asm.h"
#include "rules/rules.h"

/* Tries the rules from `first` up to `end` in turn. Returns from the program with the verdict of
 * the first that matches, and falls through if none does. Needs only REG_CTX, and keeps it. */
bool scan_emit(struct assembler *as, const struct rules *rules, size_t first, size_t end,
               GError **error);

/* Makes the verifier walk what lies past `after` first, so that the branches in between do not add
 * to those that it has pending, of which it allows 8,192. At run time it is one taken branch. */
void scan_fence(struct assembler *as, label_t after);

/* An error if the code has outgrown what the verifier will look at. */
bool scan_check_size(const struct assembler *as, GError **error);
