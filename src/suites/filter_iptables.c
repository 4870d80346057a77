/* One rule for each prefix. */
#include "suites/filter.h"
#include "testbed/firewall.h"

bool filter_iptables_append(const struct filter_site *site, uint8_t bits, const char *rules,
                            double deadline, GError **error)
{
    const char *argv[] = {bits == 32 ? "iptables-restore" : "ip6tables-restore", "--wait", NULL};
    g_autofree char *script = g_strconcat("*filter\n", rules, "COMMIT\n", NULL);

    return firewall_run(site->lab, argv, script, deadline, NULL, error);
}

static bool install(const struct filter *filter, struct filter_site *site, const GArray *list,
                    double deadline, GError **error)
{
    for (int bits = 32; bits <= 128; bits *= 4) {
        g_autoptr(GString) rules = g_string_new(NULL);

        filter_print(rules, list, bits, "-A OUTPUT -d ", " -j DROP\n");
        if (rules->len && !filter_iptables_append(site, bits, rules->str, deadline, error))
            return false;
    }
    return true;
}

const struct filter filter_iptables = {"iptables", install, NULL, filter_netfilter_frames,
                                       "iptables"};
