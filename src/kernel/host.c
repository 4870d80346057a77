#include "kernel/host.h"

#include <bpf/bpf.h>
#include <linux/if_ether.h>

#include "base/fd.h"
#include "kernel/inspect.h"
#include "kernel/refusal.h"
#include "kernel/testrun.h"

int host_load_filler(unsigned length)
{
    g_autofree struct bpf_insn *insns = g_new(struct bpf_insn, length + 2);

    for (unsigned i = 0; i <= length; i++)
        insns[i] = (struct bpf_insn){BPF_ALU64 | BPF_MOV, .imm = XDP_PASS};
    insns[length + 1] = (struct bpf_insn){BPF_JMP | BPF_EXIT};
    return bpf_prog_load(BPF_PROG_TYPE_XDP, "filler", "", insns, length + 2, NULL);
}

bool host_check_jit(GError **error)
{
    scoped_fd int fd = host_load_filler(0);

    return fd >= 0 ? inspect_jitted(fd, error) : refusal_explain("an empty XDP program", fd, error);
}

bool host_stats_on(void)
{
    static const uint8_t frame[ETH_ZLEN];
    scoped_fd int fd = host_load_filler(0);

    return testrun_call(fd, &(struct testrun){frame, sizeof(frame), 1}, NULL) &&
           inspect_info(fd).run_cnt > 0;
}
