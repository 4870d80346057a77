/* Every way to classic BPF. Each result is valid as classic.h says; a GArray holds
 * struct classic_insn. */
#pragma once

#include "rules/address.h"
#include "rules/classic.h"
#include "rules/rules.h"

/* A tcpdump expression, optimised as tcpdump does. Never looks a host up. */
GArray *expression_compile(const char *text, GError **error);

/* Whether the text is a bytecode string, or an iptables command. */
bool iptables_recognise(const char *text);

/* Sets `action` if the text has a target. */
GArray *iptables_compile(const char *text, enum action *action, GError **error);

/* "COUNT,CODE JT JF K,...", which reads from the IP header of the frames that the expression
 * `guard` accepts. */
GArray *bytecode_compile(const char *text, const char *guard, bool ipv6, GError **error);

/* Matches the IP source. */
void range_compile(const struct address_range *range, struct classic *code);

bool classic_validate(const struct classic_insn *insns, size_t count, GError **error);

/* Where the source address lies in an untagged frame. */
enum {
    IPV4_SOURCE_OFFSET = 26,
    IPV6_SOURCE_OFFSET = 22,
};
