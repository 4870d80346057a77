/* Random frames, and random rules that are made to match them. Values come from small sets, so that
 * rules overlap. */
#pragma once

#include <glib.h>

/* IPv4 or IPv6, with or without a VLAN tag, IP options or fragmentation. */
GBytes *random_frame(GRand *random);

/* Appends the frame, `flips` copies with one bit changed, and `cuts` shorter ones. */
void random_near_misses(GRand *random, GBytes *frame, int flips, int cuts, GPtrArray *frames);

/* Appends a tcpdump expression, most of whose tests hold for the frame. */
void random_expression(GRand *random, GBytes *frame, GString *out);

/* Appends an iptables bytecode string, drawn from all of classic BPF. */
void random_bytecode(GRand *random, GString *out);
