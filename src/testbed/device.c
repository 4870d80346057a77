/* A lab device's counters and offloads, through /proc/net/dev and ethtool's interface. */
#include <errno.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "testbed/lab.h"

enum {
    PROMPT_NS = 200000
};

/* The columns of /proc/net/dev. */
enum {
    RX_BYTES,
    RX_PACKETS,
    TX_BYTES = 8,
    TX_PACKETS,
    TX_DROPPED = 11,
    COLUMNS
};

static bool read_link(const struct lab_end *end, struct lab_counters *counters)
{
    char text[8192] = "";
    uint64_t columns[COLUMNS];

    /* The time must be that of the reading, so one that was held up is made again. */
    for (int tries = 0; tries < 5; tries++) {
        counters->time_ns = clock_ns();
        if (pread(end->statistics, text, sizeof(text) - 1, 0) <= 0)
            return false;
        if (clock_ns() - counters->time_ns < PROMPT_NS)
            break;
    }
    char *at = strstr(text, end->device);

    if (!at)
        return false;
    at += strlen(end->device) + 1;
    for (int i = 0; i < COLUMNS; i++)
        columns[i] = g_ascii_strtoull(at, &at, 10);
    counters->rx_bytes = columns[RX_BYTES];
    counters->rx_packets = columns[RX_PACKETS];
    counters->tx_bytes = columns[TX_BYTES];
    counters->tx_packets = columns[TX_PACKETS];
    counters->tx_dropped = columns[TX_DROPPED];
    return true;
}

static bool ethtool(const struct lab_end *end, void *command)
{
    struct ifreq request = {.ifr_data = command};

    g_strlcpy(request.ifr_name, end->device, IFNAMSIZ);
    return ioctl(end->socket, SIOCETHTOOL, &request) == 0;
}

static bool read_xdp(const struct lab_end *end, struct lab_counters *counters)
{
    const struct {
        const char *name;
        uint64_t *total;
    } wanted[] = {
        {"rx_queue_0_xdp_packets", &counters->xdp_packets},
        {"rx_queue_0_xdp_drops", &counters->xdp_drops},
        {"rx_queue_0_xdp_tx", &counters->xdp_tx},
        {"rx_queue_0_xdp_tx_errors", &counters->xdp_tx},
        {"rx_queue_0_xdp_redirect", &counters->xdp_redirect},
    };
    struct ethtool_drvinfo driver = {.cmd = ETHTOOL_GDRVINFO};

    if (!ethtool(end, &driver))
        return false;
    size_t count = driver.n_stats;
    g_autofree struct ethtool_gstrings *names = g_malloc0(sizeof(*names) + count * ETH_GSTRING_LEN);
    g_autofree struct ethtool_stats *values = g_malloc0(sizeof(*values) + count * sizeof(uint64_t));

    names->cmd = ETHTOOL_GSTRINGS;
    names->string_set = ETH_SS_STATS;
    values->cmd = ETHTOOL_GSTATS;
    if (!ethtool(end, names) || !ethtool(end, values))
        return false;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < G_N_ELEMENTS(wanted); k++)
            if (g_str_equal((char *)names->data + i * ETH_GSTRING_LEN, wanted[k].name))
                *wanted[k].total += values->data[i];
    return true;
}

bool lab_count(const struct lab *lab, enum lab_side side, struct lab_counters *counters,
               GError **error)
{
    const struct lab_end *end = &lab->ends[side];

    *counters = (struct lab_counters){0};
    return (read_link(end, counters) && read_xdp(end, counters)) ||
           error_errno(error, STATUS_FAILED, errno, "cannot read the counters of %s", end->device);
}

bool lab_set_gro(const struct lab *lab, enum lab_side side, bool on, GError **error)
{
    const struct lab_end *end = &lab->ends[side];

    return ethtool(end, &(struct ethtool_value){ETHTOOL_SGRO, on}) ||
           error_errno(error, STATUS_FAILED, errno, "cannot set GRO on %s", end->device);
}
