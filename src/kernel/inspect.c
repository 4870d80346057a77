#include "kernel/inspect.h"

#include <bpf/bpf.h>
#include <string.h>

struct bpf_prog_info inspect_info(int fd)
{
    struct bpf_prog_info info = {0};
    uint32_t size = sizeof(info);

    bpf_obj_get_info_by_fd(fd, &info, &size);
    return info;
}

bool inspect_jitted(int fd, GError **error)
{
    return inspect_info(fd).jited_prog_len > 0 ||
           error_set(error, STATUS_HOST,
                     "the BPF JIT is off, and an interpreted program's cost means nothing: turn it "
                     "on with `sysctl net.core.bpf_jit_enable=1`");
}

struct footprint inspect_footprint(const GArray *fds)
{
    struct footprint total = {0};

    for (guint i = 0; i < fds->len; i++) {
        struct bpf_prog_info info = inspect_info(g_array_index(fds, int, i));

        total.instructions += info.xlated_prog_len / sizeof(struct bpf_insn);
        total.bytes += info.jited_prog_len;
    }
    return total;
}

struct image {
    uint64_t address;
    uint32_t size;
    uint8_t *code;
};

/* The machine code of a program's main function. */
static bool read_image(int fd, struct image *image)
{
    uint32_t room = inspect_info(fd).jited_prog_len, size = sizeof(struct bpf_prog_info);

    image->code = g_malloc(room);
    struct bpf_prog_info info = {
        .jited_prog_len = room,
        .jited_prog_insns = (uintptr_t)image->code,
        .nr_jited_ksyms = 1,
        .jited_ksyms = (uintptr_t)&image->address,
        .nr_jited_func_lens = 1,
        .jited_func_lens = (uintptr_t)&image->size,
    };

    return bpf_obj_get_info_by_fd(fd, &info, &size) == 0 && info.jited_prog_insns && image->address;
}

/* A tail call enters a few bytes into its target, past the start of the prologue. */
static int count_jumps(const struct image *from, const struct image *to)
{
    enum {
        JMP_REL32 = 0xe9,
        JMP_SIZE = 5,
        PROLOGUE = 32
    };
    int count = 0;

    for (uint32_t i = 0; from != to && i + JMP_SIZE <= from->size; i++) {
        int32_t distance;

        memcpy(&distance, from->code + i + 1, sizeof(distance));
        count += from->code[i] == JMP_REL32 &&
                 from->address + i + JMP_SIZE + distance - to->address < PROLOGUE;
    }
    return count;
}

int inspect_direct_jumps(const GArray *fds)
{
#if defined(__x86_64__)
    bool readable = true;
#else
    bool readable = false;
#endif
    g_autofree struct image *images = g_new0(struct image, fds->len);
    int count = 0;

    for (guint i = 0; readable && i < fds->len; i++)
        readable = read_image(g_array_index(fds, int, i), &images[i]);
    for (guint i = 0; i < fds->len; i++) {
        for (guint j = 0; readable && j < fds->len; j++)
            count += count_jumps(&images[i], &images[j]);
        g_free(images[i].code);
    }
    return readable ? count : -1;
}
