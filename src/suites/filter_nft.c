/* An nftables interval set for each family. */
#include "rules/denylist.h"
#include "suites/filter.h"
#include "testbed/firewall.h"

static bool install(const struct filter *filter, struct filter_site *site, const GArray *list,
                    double deadline, GError **error)
{
    g_autoptr(GString) script = g_string_new(NULL);

    for (int bits = 32; bits <= 128; bits *= 4) {
        const char *family = bits == 32 ? "ip" : "ip6";

        if (!denylist_count(list, bits))
            continue;
        g_string_append_printf(script,
                               "table %s dropbench {\n"
                               "set denied { type ipv%d_addr; flags interval; elements = {\n",
                               family, bits == 32 ? 4 : 6);
        filter_print(script, list, bits, "", ",\n");
        g_string_append_printf(script,
                               "} }\n"
                               "chain egress {\n"
                               "type filter hook output priority 0; %s daddr @denied drop\n"
                               "}\n}\n",
                               family);
    }
    return firewall_run(site->lab, (const char *[]){"nft", "-f", "-", NULL}, script->str, deadline,
                        NULL, error);
}

const struct filter filter_nft = {"nft", install, NULL, filter_netfilter_frames, "nft"};
