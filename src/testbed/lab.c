#include "testbed/lab.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>

#include "base/asset.h"
#include "base/fd.h"

#define THREAD_NETNS "/proc/thread-self/ns/net"

const uint8_t lab_macs[LAB_SIDES][6] = {{2, 0, 0, 0, 0, 1}, {2, 0, 0, 0, 0, 2}};

bool lab_enter(const struct lab *lab, enum lab_side side, GError **error)
{
    return setns(lab->ends[side].netns, CLONE_NEWNET) == 0 ||
           error_errno(error, STATUS_FAILED, errno, "cannot enter the lab's namespace");
}

void lab_leave(const struct lab *lab)
{
    if (setns(lab->home, CLONE_NEWNET) != 0)
        g_error("cannot leave the lab's namespace: %s", g_strerror(errno));
}

struct child *lab_start(const struct lab *lab, enum lab_side side, const char *const *argv,
                        const struct child_options *options, GError **error)
{
    if (!lab_enter(lab, side, error))
        return NULL;
    struct child *child = child_start(argv, options, error);

    lab_leave(lab);
    return child;
}

bool lab_run(const struct lab *lab, enum lab_side side, const char *const *argv,
             const struct child_options *options, double seconds, char **output, GError **error)
{
    g_autoptr(Child) child = lab_start(lab, side, argv, options, error);

    return child && child_wait(child, seconds, output, error);
}

/* A killed process leaves its TCP sockets to close by themselves, and each holds its namespace
 * meanwhile. A chain whose owner has died drops all, so that would take minutes. The setting is the
 * current namespace's own. */
static void hasten_orphans(void)
{
    g_file_set_contents_full("/proc/sys/net/ipv4/tcp_orphan_retries", "1", -1,
                             G_FILE_SET_CONTENTS_NONE, 0, NULL);
}

static bool make_namespace(struct lab *lab, struct lab_end *end, GError **error)
{
    if (unshare(CLONE_NEWNET) != 0)
        return error_errno(error, STATUS_HOST, errno, "cannot make a network namespace");
    hasten_orphans();
    end->netns = open(THREAD_NETNS, O_RDONLY | O_CLOEXEC);
    end->socket = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    end->statistics = open("/proc/thread-self/net/dev", O_RDONLY | O_CLOEXEC);
    bool ok = (end->netns >= 0 && end->socket >= 0 && end->statistics >= 0) ||
              error_errno(error, STATUS_FAILED, errno, "cannot open a new network namespace");

    lab_leave(lab);
    return ok;
}

static void add_template(GString *batch, const char *path, const char *address)
{
    g_string_append(batch, asset_text(path));
    g_string_replace(batch, "@ADDRESS@", address, 0);
}

static G_GNUC_PRINTF(3, 4) void fill(GString *batch, const char *blank, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *value = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_replace(batch, blank, value, 0);
}

static void fill_mac(GString *batch, const char *blank, const uint8_t *mac)
{
    fill(batch, blank, "%02x:%02x:%02x:%02x:%02x:%02x", mac[0], mac[1], mac[2], mac[3], mac[4],
         mac[5]);
}

static bool run_batch(const struct lab *lab, enum lab_side side, GString *batch, GError **error)
{
    const struct lab_end *peer = &lab->ends[!side];

    fill(batch, "@DEVICE@", "%s", lab->ends[side].device);
    fill(batch, "@PEER_DEVICE@", "%s", peer->device);
    fill(batch, "@PEER_NETNS@", "/proc/%d/fd/%d", getpid(), peer->netns);
    fill(batch, "@MTU@", "%u", lab->mtu);
    fill(batch, "@FLAGS@", "%s", lab->family == AF_INET6 ? "nodad" : "");
    fill_mac(batch, "@MAC@", lab_macs[side]);
    fill_mac(batch, "@PEER_MAC@", lab_macs[!side]);
    return lab_run(lab, side, (const char *[]){"ip", "-batch", "-", NULL},
                   &(struct child_options){.input = batch->str}, 60, NULL, error);
}

static bool configure(struct lab *lab, enum lab_side side, const char *const *extra, GError **error)
{
    struct lab_end *end = &lab->ends[side];
    g_autoptr(GString) batch = g_string_new(asset_text("netns/up.ip"));
    g_autoptr(GString) quiet = g_string_new(asset_text("netns/quiet.ip"));
    struct ifreq request = {0};

    run_batch(lab, side, quiet, NULL);
    add_template(batch, "netns/address.ip", end->address);
    add_template(batch, "netns/peer.ip", lab->ends[!side].address);
    for (; extra && *extra; extra++)
        add_template(batch, side == LAB_RECEIVER ? "netns/address.ip" : "netns/peer.ip", *extra);
    if (!run_batch(lab, side, batch, error))
        return false;

    g_strlcpy(request.ifr_name, end->device, IFNAMSIZ);
    if (ioctl(end->socket, SIOCGIFINDEX, &request) != 0)
        return error_errno(error, STATUS_FAILED, errno, "cannot find %s", end->device);
    end->ifindex = request.ifr_ifindex;
    return true;
}

struct lab *lab_new(const struct lab_options *options, GError **error)
{
    g_autoptr(Lab) lab = g_new0(struct lab, 1);
    g_autoptr(GString) link = g_string_new(asset_text("netns/link.ip"));

    lab->family = strchr(options->sender, ':') ? AF_INET6 : AF_INET;
    lab->mtu = options->mtu ? options->mtu : LAB_MTU;
    for (int side = 0; side < LAB_SIDES; side++) {
        struct lab_end *end = &lab->ends[side];

        end->address = g_strdup(side == LAB_SENDER ? options->sender : options->receiver);
        end->netns = end->socket = end->statistics = -1;
        g_snprintf(end->device, IFNAMSIZ, "%s%08x", side == LAB_SENDER ? "tx" : "rx",
                   g_random_int());
    }
    lab->home = open(THREAD_NETNS, O_RDONLY | O_CLOEXEC);
    if (lab->home < 0) {
        error_errno(error, STATUS_HOST, errno, "cannot open " THREAD_NETNS);
        return NULL;
    }
    if (!make_namespace(lab, &lab->ends[LAB_SENDER], error) ||
        !make_namespace(lab, &lab->ends[LAB_RECEIVER], error) ||
        !run_batch(lab, LAB_SENDER, link, error) ||
        !configure(lab, LAB_SENDER, options->extra, error) ||
        !configure(lab, LAB_RECEIVER, options->extra, error)) {
        g_prefix_error(error, "cannot build the lab: ");
        return NULL;
    }
    return g_steal_pointer(&lab);
}

void lab_free(struct lab *lab)
{
    if (!lab)
        return;
    for (int side = 0; side < LAB_SIDES; side++) {
        fd_close(&lab->ends[side].netns);
        fd_close(&lab->ends[side].socket);
        fd_close(&lab->ends[side].statistics);
        g_free(lab->ends[side].address);
    }
    fd_close(&lab->home);
    g_free(lab);
}
