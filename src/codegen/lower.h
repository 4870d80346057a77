/* One rule, from classic BPF to eBPF. */
#pragma once

#include "codegen/asm.h"
#include "rules/classic.h"

/* Falls through if the rule matches, and goes to `miss` if not. Needs REG_CTX and REG_END. */
void lower_rule(struct assembler *as, const struct classic *code, label_t miss);
