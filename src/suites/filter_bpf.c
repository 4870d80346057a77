/* Three lookups, each at the tc hook and at the cgroup hook. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "codegen/denylist.h"
#include "codegen/denylist_maps.h"
#include "suites/filter.h"

enum {
    BATCH = 16384
};

static void clear_map(void *map)
{
    g_array_unref(((struct denylist_map *)map)->keys);
}

static bool fill(int fd, const GArray *keys, double deadline, GError **error)
{
    static const uint8_t values[BATCH];
    size_t size = g_array_get_element_size((GArray *)keys);

    for (uint32_t done = 0, count; done < keys->len; done += count) {
        char *key = keys->data + done * size;

        count = MIN(keys->len - done, BATCH);
        if (!interrupt_check(error))
            return false;
        if (clock_seconds() > deadline)
            return error_set(error, STATUS_HOST, "the maps were not full in time");
        if (bpf_map_update_batch(fd, key, (void *)values, &count, NULL) == 0)
            continue;
        /* Tries took batches later than hash tables did. */
        int status = bpf_map_update_elem(fd, key, values, BPF_ANY);

        if (status < 0)
            return error_errno(error, STATUS_HOST, status, "cannot fill a map");
        count = 1;
    }
    return true;
}

static bool attach_tc(const struct filter_site *site, GError **error)
{
    LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = site->lab->ends[LAB_SENDER].ifindex,
                .attach_point = BPF_TC_EGRESS);
    LIBBPF_OPTS(bpf_tc_opts, options, .prog_fd = program_fd(site->program));

    if (!lab_enter(site->lab, LAB_SENDER, error))
        return false;
    int status = bpf_tc_hook_create(&hook);

    if (status == 0)
        status = bpf_tc_attach(&hook, &options);
    lab_leave(site->lab);
    return status == 0 || error_errno(error, STATUS_HOST, status, "cannot attach at tc egress");
}

static bool attach_cgroup(const struct filter_site *site, GError **error)
{
    int status = bpf_prog_attach(program_fd(site->program), site->cgroup->folder,
                                 BPF_CGROUP_INET_EGRESS, BPF_F_ALLOW_MULTI);

    return status == 0 || error_errno(error, STATUS_HOST, status, "cannot attach to a cgroup");
}

static bool install(const struct filter *filter, struct filter_site *site, const GArray *list,
                    double deadline, GError **error)
{
    g_autoptr(GArray) maps = g_array_new(false, false, sizeof(struct denylist_map));
    g_autoptr(GBytes) elf = filter->generate(filter->hook, list, maps);

    g_array_set_clear_func(maps, clear_map);
    site->program = program_load(&(struct program_spec){filter->name, elf, "filter"}, error);
    if (!site->program)
        return false;
    for (guint i = 0; i < maps->len; i++) {
        const struct denylist_map *map = &g_array_index(maps, struct denylist_map, i);
        int fd = bpf_object__find_map_fd_by_name(program_object(site->program), map->name);

        if (!fill(fd, map->keys, deadline, error))
            return false;
    }
    return filter->hook == HOOK_TC ? attach_tc(site, error) : attach_cgroup(site, error);
}

static double locked_bytes(int fd)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fdinfo/%d", fd);
    g_autofree char *text = file_read_setting(path);
    const char *line = text ? strstr(text, "memlock:") : NULL;

    return line ? g_ascii_strtod(line + strlen("memlock:"), NULL) : NAN;
}

static double memory(const struct filter_site *site)
{
    double bytes = locked_bytes(program_fd(site->program));
    struct bpf_map *map;

    bpf_object__for_each_map(map, program_object(site->program))
        bytes += locked_bytes(bpf_map__fd(map));
    return bytes;
}

static GBytes *indexed(enum hook hook, const GArray *list, GArray *maps)
{
    return denylist_indexed(hook, list);
}

static const char *const tc_frames[] = {"tc_run", "tcf_classify", "cls_bpf_classify",
                                        "bpf_prog_*_filter", NULL};
static const char *const cgroup_frames[] = {"__cgroup_bpf_run_filter_skb", "bpf_prog_*_filter",
                                            NULL};

#define AT_TC install, memory, tc_frames, NULL, HOOK_TC
#define AT_CGROUP install, memory, cgroup_frames, NULL, HOOK_CGROUP_EGRESS

const struct filter filter_tc_lpm = {"tc-lpm", AT_TC, denylist_lpm};
const struct filter filter_tc_hash = {"tc-hash", AT_TC, denylist_hash};
const struct filter filter_tc_indexed = {"tc-indexed", AT_TC, indexed};
const struct filter filter_cgroup_lpm = {"cgroup-lpm", AT_CGROUP, denylist_lpm};
const struct filter filter_cgroup_hash = {"cgroup-hash", AT_CGROUP, denylist_hash};
const struct filter filter_cgroup_indexed = {"cgroup-indexed", AT_CGROUP, indexed};
