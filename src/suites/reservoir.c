#include "suites/reservoir.h"

#include <math.h>
#include <string.h>

struct reservoir reservoir_new(size_t size, uint32_t seed)
{
    return (struct reservoir){
        g_rand_new_with_seed(seed), size,
        .kept = {g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free)}};
}

void reservoir_offer(struct reservoir *reservoir, const struct frame *frame, uint64_t number,
                     bool whole)
{
    GPtrArray *kept = reservoir->kept[whole];
    uint64_t place =
        (uint64_t)g_rand_double_range(reservoir->random, 0, (double)++reservoir->seen[whole]);

    if (kept->len == reservoir->size && place >= reservoir->size)
        return;
    struct timed_packet *packet = g_malloc(sizeof(*packet) + frame->len);

    packet->number = number;
    packet->whole = whole;
    packet->len = frame->len;
    memcpy(packet->data, frame->data, frame->len);
    if (kept->len == reservoir->size)
        g_ptr_array_remove_index_fast(kept, place);
    g_ptr_array_add(kept, packet);
}

static int compare_numbers(const void *one, const void *other)
{
    const struct timed_packet *const *a = one, *const *b = other;

    return (*a)->number < (*b)->number ? -1 : 1;
}

GPtrArray *reservoir_take(struct reservoir *reservoir)
{
    GPtrArray *packets = g_ptr_array_new_with_free_func(g_free);
    double size = (double)reservoir->size, seen = (double)(reservoir->seen[0] + reservoir->seen[1]);
    double least = floor((size + 6) / 8),
           fair = round(size * (double)reservoir->seen[1] / fmax(seen, 1));
    double room = size - fmin(least, reservoir->kept[0]->len);
    double wanted[2] = {0, fmin(fmin(fmax(fair, least), room), reservoir->kept[1]->len)};

    wanted[0] = size - wanted[1];
    for (int whole = 0; whole < 2; whole++) {
        GPtrArray *kept = reservoir->kept[whole];

        for (size_t i = 0; kept->len && (double)i < wanted[whole]; i++)
            g_ptr_array_add(packets,
                            g_ptr_array_steal_index_fast(
                                kept, g_rand_int_range(reservoir->random, 0, (int)kept->len)));
    }
    g_ptr_array_sort(packets, compare_numbers);
    return packets;
}

void reservoir_clear(struct reservoir *reservoir)
{
    g_rand_free(reservoir->random);
    g_ptr_array_unref(reservoir->kept[0]);
    g_ptr_array_unref(reservoir->kept[1]);
}
