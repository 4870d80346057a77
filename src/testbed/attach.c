#include "testbed/attach.h"

#include <bpf/libbpf.h>
#include <linux/if_link.h>
#include <xdp/libxdp.h>

#define SKIP_DISPATCHER "LIBXDP_SKIP_DISPATCHER"

static int attach_plain(int ifindex, int program_fd)
{
    struct xdp_program *program = xdp_program__from_fd(program_fd);
    int status = (int)libxdp_get_error(program);

    if (status)
        return status;
    g_setenv(SKIP_DISPATCHER, "1", true);
    status = xdp_program__attach(program, ifindex, XDP_MODE_NATIVE, 0);
    g_unsetenv(SKIP_DISPATCHER);
    xdp_program__close(program);
    return status;
}

static int replace(int ifindex, int program_fd)
{
    return bpf_xdp_attach(ifindex, program_fd, XDP_FLAGS_DRV_MODE, NULL);
}

static bool in_receiver(const struct lab *lab, int (*change)(int ifindex, int program_fd),
                        int program_fd, GError **error)
{
    if (!lab_enter(lab, LAB_RECEIVER, error))
        return false;
    int status = change(lab->ends[LAB_RECEIVER].ifindex, program_fd);

    lab_leave(lab);
    return status == 0 ||
           error_errno(error, STATUS_HOST, status, "cannot attach native XDP to a veth device");
}

bool attach_first(const struct lab *lab, int program_fd, GError **error)
{
    return in_receiver(lab, attach_plain, program_fd, error);
}

bool attach_swap(const struct lab *lab, int program_fd, GError **error)
{
    return in_receiver(lab, replace, program_fd, error);
}
