#include "link_settings.h"

#include <string.h>
#include <sys/ioctl.h>

#include "common/file.h"
#include "common/interface.h"
#include "common/memory.h"

#define IPV6_SWITCH "/proc/sys/net/ipv6/conf/%s/disable_ipv6"
enum { OUR_FLAGS = IFF_UP | IFF_PROMISC | IFF_ALLMULTI };

bool link_settings_read(const char *name, unsigned settings[LINK_SETTINGS])
{
    struct ethtool_channels queues = {.cmd = ETHTOOL_GCHANNELS};
    struct ethtool_pauseparam pause = {.cmd = ETHTOOL_GPAUSEPARAM};
    struct ifreq mtu = {0}, flags = {0};
    if (!interface_ioctl(name, SIOCGIFMTU, &mtu) || !interface_ioctl(name, SIOCGIFFLAGS, &flags))
        return fail("cannot read the settings of %s: %m", name);
    interface_ethtool(name, &queues);
    interface_ethtool(name, &pause);
    AUTO_FREE char *without_ipv6 = file_read_text(IPV6_SWITCH, name);
    settings[LINK_COMBINED_QUEUES] = queues.combined_count;
    settings[LINK_RECEIVE_QUEUES] = queues.rx_count;
    settings[LINK_SEND_QUEUES] = queues.tx_count;
    settings[LINK_PAUSE_NEGOTIATED] = pause.autoneg;
    settings[LINK_PAUSE_RECEIVED] = pause.rx_pause;
    settings[LINK_PAUSE_SENT] = pause.tx_pause;
    settings[LINK_MTU] = (unsigned)mtu.ifr_mtu;
    settings[LINK_WITHOUT_IPV6] = !without_ipv6 || *without_ipv6 != '0';
    settings[LINK_FLAGS] = (unsigned)flags.ifr_flags & OUR_FLAGS;
    return true;
}

static bool write_queues(const char *name, const unsigned *settings)
{
    struct ethtool_channels queues = {.cmd = ETHTOOL_GCHANNELS};
    interface_ethtool(name, &queues);
    queues.cmd = ETHTOOL_SCHANNELS;
    queues.combined_count = settings[LINK_COMBINED_QUEUES];
    queues.rx_count = settings[LINK_RECEIVE_QUEUES];
    queues.tx_count = settings[LINK_SEND_QUEUES];
    return interface_ethtool(name, &queues) ||
           fail("cannot give %s %u queues: %m; see 'ethtool -l', and clear any RSS table or flow "
                "rule that names other queues",
                name, queues.combined_count + queues.rx_count);
}

/* Some drivers refuse a change to the negotiation, and take the rest. */
static bool write_pause(const char *name, const unsigned *settings)
{
    struct ethtool_pauseparam pause = {ETHTOOL_SPAUSEPARAM, settings[LINK_PAUSE_NEGOTIATED],
                                       settings[LINK_PAUSE_RECEIVED], settings[LINK_PAUSE_SENT]};
    if (!interface_ethtool(name, &pause)) {
        pause.autoneg = !pause.autoneg;
        interface_ethtool(name, &pause);
    }
    return true;
}

static bool write_mtu(const char *name, const unsigned *settings)
{
    return interface_ioctl(name, SIOCSIFMTU, &(struct ifreq){.ifr_mtu = (int)settings[LINK_MTU]}) ||
           fail("cannot set the MTU of %s to %u: %m", name, settings[LINK_MTU]);
}

static bool write_ipv6(const char *name, const unsigned *settings)
{
    return file_write_text(settings[LINK_WITHOUT_IPV6] ? "1" : "0", IPV6_SWITCH, name);
}

static bool write_flags(const char *name, const unsigned *settings)
{
    struct ifreq request = {0};
    interface_ioctl(name, SIOCGIFFLAGS, &request);
    request.ifr_flags = (short)((request.ifr_flags & ~OUR_FLAGS) | (int)settings[LINK_FLAGS]);
    return interface_ioctl(name, SIOCSIFFLAGS, &request) ||
           fail("cannot bring %s %s: %m", name, settings[LINK_FLAGS] & IFF_UP ? "up" : "down");
}

bool link_settings_write(const char *name, const unsigned settings[LINK_SETTINGS])
{
    static const struct {
        enum link_setting first;
        size_t count;
        bool (*write)(const char *name, const unsigned *settings);
    } groups[] = {
        {LINK_COMBINED_QUEUES, 3, write_queues},
        {LINK_PAUSE_NEGOTIATED, 3, write_pause},
        {LINK_MTU, 1, write_mtu},
        {LINK_WITHOUT_IPV6, 1, write_ipv6},
        {LINK_FLAGS, 1, write_flags},
    };
    unsigned now[LINK_SETTINGS];
    bool written = link_settings_read(name, now);
    for (size_t i = 0; written && i < COUNT_OF(groups); i++)
        written = memcmp(&now[groups[i].first], &settings[groups[i].first],
                         groups[i].count * sizeof *now) == 0 ||
                  groups[i].write(name, settings);
    return written;
}
