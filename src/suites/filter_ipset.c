/* A hash:net set for each family, behind one iptables rule. */
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "rules/denylist.h"
#include "suites/filter.h"
#include "testbed/firewall.h"

static bool install_family(struct filter_site *site, const GArray *list, uint8_t bits,
                           double deadline, GError **error)
{
    const char *set = bits == 32 ? "inet" : "inet6";
    size_t count = denylist_count(list, bits);
    g_autoptr(GString) script = g_string_new(NULL);
    g_autofree char *add = g_strdup_printf("add %s ", set);
    g_autofree char *rule = g_strdup_printf("-A OUTPUT -m set --match-set %s dst -j DROP\n", set);

    /* Sized at the start, as the BPF maps are, so that it is not rehashed while it fills. */
    g_string_printf(script, "create %s hash:net family %s hashsize %zu maxelem %zu\n", set, set,
                    MAX(count / 2, 1024), count + 1);
    filter_print(script, list, bits, add, "\n");
    if (count == 1) { /* it may be /0, which hash:net refuses */
        g_string_replace(script, " 0.0.0.0/0\n", " 0.0.0.0/1\nadd inet 128.0.0.0/1\n", 1);
        g_string_replace(script, " ::/0\n", " ::/1\nadd inet6 8000::/1\n", 1);
    }
    return firewall_run(site->lab, (const char *[]){"ipset", "restore", NULL}, script->str,
                        deadline, NULL, error) &&
           filter_iptables_append(site, bits, rule, deadline, error);
}

static bool install(const struct filter *filter, struct filter_site *site, const GArray *list,
                    double deadline, GError **error)
{
    for (int bits = 32; bits <= 128; bits *= 4) {
        if (denylist_count(list, bits) && !install_family(site, list, bits, deadline, error))
            return false;
    }
    return true;
}

static double memory(const struct filter_site *site)
{
    static const char key[] = "Size in memory:";
    g_autofree char *output = NULL;
    double bytes = 0;

    if (!firewall_run(site->lab, (const char *[]){"ipset", "list", "-terse", NULL}, NULL,
                      clock_seconds() + 10, &output, NULL))
        return NAN;
    for (char *line = output; (line = strstr(line, key));)
        bytes += g_ascii_strtod(line + strlen(key), &line);
    return bytes > 0 ? bytes : NAN;
}

const struct filter filter_ipset = {"ipset", install, memory, filter_netfilter_frames, "ipset"};
