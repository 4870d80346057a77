/* Turns libbpf's and the verifier's messages into one that says what to do. */
#pragma once

#include "base/error.h"

/* Gathers libbpf's messages from here on, in place of printing them. */
void refusal_listen(void);

/* Always false. */
bool refusal_explain(const char *name, int errnum, GError **error);
