#include "kernel/spare.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/if_link.h>
#include <net/if.h>

#include "base/child.h"
#include "kernel/sandbox.h"

int spare_device(enum spare which, GError **error)
{
    static const char *const names[] = {"spare0", "spare1"};
    static int indexes[G_N_ELEMENTS(names)];
    const char *const add[] = {"ip",   "link", "add",  names[0], "type",
                               "veth", "peer", "name", names[1], NULL};

    if (indexes[which])
        return indexes[which];
    if (!sandbox_enter(error) ||
        (!if_nametoindex(names[which]) && !child_run(add, NULL, 60, NULL, error)))
        return 0;
    indexes[which] = (int)if_nametoindex(names[which]);
    if (!indexes[which])
        error_errno(error, STATUS_FAILED, errno, "cannot find the device %s", names[which]);
    return indexes[which];
}

bool spare_hold(int program_fd, GError **error)
{
    int device = spare_device(SPARE_TIMING, error);

    if (!device)
        return false;
    int status = bpf_xdp_attach(device, program_fd, XDP_FLAGS_DRV_MODE, NULL);

    return status == 0 ||
           error_errno(error, STATUS_FAILED, status, "cannot attach a program to a spare veth");
}
