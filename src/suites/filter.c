#include "suites/filter.h"

#include "rules/address.h"

extern const struct filter filter_tc_lpm, filter_tc_hash, filter_tc_indexed, filter_cgroup_lpm,
    filter_cgroup_hash, filter_cgroup_indexed, filter_ipset, filter_nft, filter_iptables;

static const struct filter filter_none = {.name = "none", .frames = (const char *const[]){NULL}};

const struct filter *const filters[] = {
    &filter_none,
    &filter_tc_lpm,
    &filter_tc_hash,
    &filter_tc_indexed,
    &filter_cgroup_lpm,
    &filter_cgroup_hash,
    &filter_cgroup_indexed,
    &filter_ipset,
    &filter_nft,
    &filter_iptables,
    NULL,
};

const char *const filter_netfilter_frames[] = {"nf_hook_slow", NULL};

const struct filter *filter_find(const char *name)
{
    const struct filter *const *filter = filters;

    while (*filter && g_ascii_strcasecmp((*filter)->name, name) != 0)
        filter++;
    return *filter;
}

void filter_print(GString *script, const GArray *list, uint8_t bits, const char *before,
                  const char *after)
{
    for (guint i = 0; i < list->len; i++) {
        const struct address_range *prefix = &g_array_index(list, struct address_range, i);

        if (prefix->bits != bits)
            continue;
        g_autofree char *text = address_range_text(prefix);

        g_string_append(script, before);
        g_string_append(script, text);
        g_string_append(script, after);
    }
}
