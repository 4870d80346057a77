/* Single runs of BPF_PROG_TEST_RUN, each on another address. Repeats on one packet would time a
 * lookup whose every cache line and branch is known. */
#include <arpa/inet.h>
#include <linux/if_ether.h>
#include <string.h>

#include "codegen/denylist_maps.h"
#include "codegen/egress.h"
#include "kernel/testrun.h"
#include "suites/egress_case.h"

enum {
    PROBES = 1 << 18,
    BLOCK = 512, /* runs of the filter, before each group of runs of the empty program */
    EMPTY_RUNS = 128,
    WARM_BLOCKS = 8,
    BLOCKS = 24,
};

struct probe {
    uint8_t address[16];
    uint8_t bits;
    bool hit;
};

/* Hits and misses come in random order, so that the verdict cannot be predicted. */
static GArray *draw_probes(const GArray *list)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(list->len);
    GArray *probes = g_array_sized_new(false, false, sizeof(struct probe), PROBES);

    while (probes->len < PROBES) {
        struct address_range address = denylist_draw(list, g_rand_boolean(rand), rand);
        struct probe probe = {.bits = address.bits, .hit = denylist_overlaps(list, &address)};

        denylist_bytes(&address, probe.address);
        g_array_append_val(probes, probe);
    }
    return probes;
}

static bool prepare(struct egress_case *c, GError **error)
{
    if (!c->list->probes)
        c->list->probes = draw_probes(c->list->prefixes);
    if (c->empty)
        return true;
    g_autoptr(GArray) nothing = g_array_new(false, false, sizeof(struct address_range));
    g_autoptr(GBytes) elf = denylist_lpm(c->filter->hook, nothing, NULL);

    c->empty = program_load(&(struct program_spec){"empty", elf, "filter"}, error);
    return c->empty;
}

/* The kernel takes an Ethernet frame for both hooks. The frame is never sent. */
static bool run_probe(const struct program *program, const struct probe *probe, struct testrun *run,
                      GError **error)
{
    uint8_t frame[ETH_HLEN + 64] = {0};
    uint16_t type = g_htons(probe->bits == 32 ? ETH_P_IP : ETH_P_IPV6);

    memcpy(frame + offsetof(struct ethhdr, h_proto), &type, sizeof(type));
    frame[ETH_HLEN] = probe->bits == 32 ? 0x45 : 0x60;
    memcpy(frame + ETH_HLEN + (probe->bits == 32 ? 16 : 24), probe->address, probe->bits / 8);
    *run = (struct testrun){.data = frame, .len = sizeof(frame), .repeat = 1};
    bool ok = testrun_call(program_fd(program), run, error);

    run->data = NULL;
    return ok;
}

static bool wrong_verdict(const struct probe *probe, GError **error)
{
    char text[INET6_ADDRSTRLEN];

    inet_ntop(probe->bits == 32 ? AF_INET : AF_INET6, probe->address, text, sizeof(text));
    return error_set(error, STATUS_FAILED, "the filter gives the wrong verdict for %s, which is %s",
                     text, probe->hit ? "listed" : "not listed");
}

enum {
    MISSES,
    HITS,
    EMPTY,
    KINDS
};

static bool run_block(struct egress_case *c, GArray *times[KINDS], GError **error)
{
    const struct probe *probes = &g_array_index(c->list->probes, struct probe, c->next_probe);
    struct testrun run;

    c->next_probe = (c->next_probe + BLOCK) % PROBES;
    for (int i = 0; i < BLOCK + EMPTY_RUNS; i++) {
        const struct probe *probe = &probes[i % BLOCK];

        if (!run_probe(i < BLOCK ? c->site.program : c->empty, probe, &run, error))
            return false;
        if (i < BLOCK && run.verdict != egress_verdict(c->filter->hook, probe->hit))
            return wrong_verdict(probe, error);
        if (times)
            g_array_append_vals(times[i < BLOCK ? probe->hit : EMPTY], &(double){run.duration}, 1);
    }
    return true;
}

/* Cache misses belong in the mean; a run that was interrupted or descheduled does not. */
static double undisturbed_mean(GArray *times)
{
    double *ns = (double *)times->data;
    return stats_mean_up_to(ns, times->len, 4 * stats_quantile(ns, times->len, 0.5) + 4000);
}

bool egress_lookup(struct egress_case *c, struct egress_lookup *lookup, GError **error)
{
    g_autoptr(GArray) misses = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) hits = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) empty = g_array_new(false, false, sizeof(double));
    GArray *times[KINDS] = {misses, hits, empty};

    if (!prepare(c, error))
        return false;
    for (int block = -WARM_BLOCKS; block < BLOCKS; block++) {
        if (!run_block(c, block < 0 ? NULL : times, error))
            return false;
    }
    double base = undisturbed_mean(empty);

    *lookup =
        (struct egress_lookup){undisturbed_mean(hits) - base, undisturbed_mean(misses) - base};
    return true;
}
