/* The kernel packs JIT images into large pages, first fit. Ballast programs of random sizes come
 * and go there, so the next programs land at other offsets, and with other gaps between them. */
#include "kernel/placement.h"

#include "base/fd.h"
#include "kernel/host.h"
#include "kernel/refusal.h"

enum {
    BALLAST = 48,
    CHANGED_EACH_TIME = 3,
    LONGEST = 2048, /* instructions: about two pages of machine code */
};

struct placement {
    GRand *random;
    int ballast[BALLAST];
};

struct placement *placement_new(guint32 seed)
{
    struct placement *placement = g_new(struct placement, 1);

    placement->random = g_rand_new_with_seed(seed);
    for (int i = 0; i < BALLAST; i++)
        placement->ballast[i] = -1;
    return placement;
}

static int load_ballast(GRand *random)
{
    int scale = LONGEST >> g_rand_int_range(random, 0, 8);

    return host_load_filler(g_rand_int_range(random, 0, scale));
}

bool placement_stir(struct placement *placement, GError **error)
{
    for (int i = 0; i < CHANGED_EACH_TIME; i++)
        fd_close(&placement->ballast[g_rand_int_range(placement->random, 0, BALLAST)]);
    for (int i = 0; i < BALLAST; i++) {
        if (placement->ballast[i] < 0)
            placement->ballast[i] = load_ballast(placement->random);
        if (placement->ballast[i] < 0)
            return refusal_explain("a ballast program", placement->ballast[i], error);
    }
    return true;
}

void placement_free(struct placement *placement)
{
    for (int i = 0; i < BALLAST; i++)
        fd_close(&placement->ballast[i]);
    g_rand_free(placement->random);
    g_free(placement);
}
