/* iptables, ipset and nft, inside a lab's sender. What they load ends with its namespace. */
#pragma once

#include "testbed/lab.h"

/* Runs the tool with `script` as its input, until `deadline` by clock_seconds(). A tool that is
 * missing, refuses or is late is STATUS_HOST. `output` may be NULL. */
bool firewall_run(const struct lab *lab, const char *const *argv, const char *script,
                  double deadline, char **output, GError **error);

/* The first line of `TOOL --version`, which for iptables names the backend. NULL if it fails. */
char *firewall_version(const struct lab *lab, const char *tool);

/* The bytes that the whole kernel holds and cannot reclaim, once deferred frees have settled. The
 * kernel keeps no account of a ruleset's own size. */
double firewall_kernel_bytes(void);
