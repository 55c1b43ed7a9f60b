#include "timestamping.h"

#include <fcntl.h>
#include <linux/errqueue.h>
#include <linux/ethtool.h>
#include <linux/if_packet.h>
#include <linux/net_tstamp.h>
#include <linux/sockios.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <rte_time.h>

#include "common/cpu.h"
#include "common/journal.h"
#include "common/memory.h"
#include "common/stop.h"
#include "ptp.h"

extern const unsigned char probes_object[];
extern const size_t probes_object_bytes;

enum {
    NEEDED =
        SOF_TIMESTAMPING_TX_HARDWARE | SOF_TIMESTAMPING_RX_HARDWARE | SOF_TIMESTAMPING_RAW_HARDWARE,
    RAW_HARDWARE_AT = 2, /* in a struct scm_timestamping */
    CONTROL_BYTES = 256,
};

struct timestamping {
    struct timed_port timed;
    int socket, clock;
    int to_sender, from_worker; /* a pair of sockets */
    pthread_t sender;
    bool has_sender;
};

static struct timestamping *timestamping_of(struct timed_port *timed)
{
    return (struct timestamping *)timed;
}

/* -1 if it has none, or does not time frames both ways. */
static int clock_index_of(const char *name)
{
    struct ethtool_ts_info offered = {.cmd = ETHTOOL_GET_TS_INFO};
    return interface_ethtool(name, &offered) && (offered.so_timestamping & NEEDED) == NEEDED
               ? offered.phc_index
               : -1;
}

bool timestamping_check(const char *name)
{
    return clock_index_of(name) >= 0 ||
           fail_unsupported("it has no hardware timestamps; see 'ethtool -T %s'", name);
}

int timestamping_program(void)
{
    int file = memfd_create("probes.bpf.o", MFD_CLOEXEC);
    if (write(file, probes_object, probes_object_bytes) == (ssize_t)probes_object_bytes)
        return file;
    failure_set("cannot write an XDP program to memory: %m");
    close_indirect(&file);
    return -1;
}

static bool configure(const char *name, unsigned long operation, struct hwtstamp_config *settings)
{
    return interface_control(name, operation, &(struct ifreq){.ifr_data = (void *)settings});
}

bool timestamping_restore(const json_t *state)
{
    const char *name;
    struct hwtstamp_config settings = {0};
    return unpack(state, "[s, i, i]", &name, &settings.tx_type, &settings.rx_filter) &&
           (configure(name, SIOCSHWTSTAMP, &settings) || errno == ENODEV ||
            fail("%s does not take its timestamping settings back: %m", name));
}

static bool switch_on(const char *name)
{
    struct hwtstamp_config settings = {0};
    configure(name, SIOCGHWTSTAMP, &settings);
    if (!journal_record("timestamping", json_pack("[o, i, i]", json_text(name), settings.tx_type,
                                                  settings.rx_filter)))
        return false;
    settings = (struct hwtstamp_config){.tx_type = HWTSTAMP_TX_ON,
                                        .rx_filter = HWTSTAMP_FILTER_PTP_V2_EVENT};
    if (configure(name, SIOCSHWTSTAMP, &settings))
        return true;
    failure_set("its driver refuses to time PTP frames: %m");
    failure_mark(FAILURE_UNSUPPORTED);
    journal_drop_last();
    return false;
}

/* The error queue returns each frame that was sent, with the time at which it left. */
static bool read_probe(struct timed_port *timed, int queue, struct probe_arrival *probe)
{
    uint8_t frame[PTP_FRAME_BYTES_MAX];
    _Alignas(struct cmsghdr) char control[CONTROL_BYTES];
    struct msghdr message = {.msg_iov = &(struct iovec){frame, sizeof frame},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    ssize_t length = recvmsg(timestamping_of(timed)->socket, &message, queue);
    *probe = (struct probe_arrival){0};
    if (length < 0 || !ptp_recognize(frame, (size_t)length, &probe->number))
        return false;
    for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part; part = CMSG_NXTHDR(&message, part))
        if (part->cmsg_level == SOL_SOCKET && part->cmsg_type == SCM_TIMESTAMPING) {
            struct scm_timestamping times;
            memcpy(&times, CMSG_DATA(part), sizeof times);
            probe->ns = (int64_t)rte_timespec_to_ns(&times.ts[RAW_HARDWARE_AT]);
        }
    probe->is_timed = probe->ns != 0;
    return true;
}

static bool read_departure(struct timed_port *timed, uint16_t number, int64_t *ns)
{
    for (struct probe_arrival probe; read_probe(timed, MSG_ERRQUEUE, &probe);)
        if (probe.number == number && probe.is_timed) {
            *ns = probe.ns;
            return true;
        }
    return false;
}

static bool read_arrival(struct timed_port *timed, struct probe_arrival *arrival)
{
    return read_probe(timed, 0, arrival);
}

/* igb and ixgbe poll for a time of departure on the CPU that sent the frame. On a worker's, they
 * would get no turn, or take the worker's. */
static void *run_sender(void *argument)
{
    const struct timestamping *timestamping = argument;
    cpu_set_t own = cpu_standing().cpus, others;
    memset(&others, 0xff, sizeof others);
    CPU_XOR(&others, &others, &own);
    sched_setaffinity(0, sizeof others, &others);
    uint8_t frame[PTP_FRAME_BYTES_MAX];
    for (ssize_t length; (length = read(timestamping->from_worker, frame, sizeof frame)) > 0;)
        send(timestamping->socket, frame, (size_t)length, 0);
    return NULL;
}

static bool start_sender(struct timestamping *timestamping)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0)
        return fail("cannot make a pair of sockets: %m");
    timestamping->to_sender = pair[0];
    timestamping->from_worker = pair[1];
    thread_start(&timestamping->sender, run_sender, timestamping);
    return timestamping->has_sender = true;
}

static bool send_probe(struct timed_port *timed, const uint8_t *frame, size_t length)
{
    return send(timestamping_of(timed)->to_sender, frame, length, MSG_DONTWAIT) == (ssize_t)length;
}

/* The clock of a descriptor, as clock_gettime(2) gives it. */
static int64_t read_clock_ns(struct timed_port *timed)
{
    struct timespec time = {0};
    clock_gettime((clockid_t)(~(unsigned)timestamping_of(timed)->clock << 3 | 3), &time);
    return (int64_t)rte_timespec_to_ns(&time);
}

static void close_all(struct timed_port *timed)
{
    const struct timestamping *timestamping = timestamping_of(timed);
    if (timestamping->has_sender) {
        shutdown(timestamping->to_sender, SHUT_WR);
        pthread_join(timestamping->sender, NULL);
        close(timestamping->to_sender);
        close(timestamping->from_worker);
    }
    close_indirect(&timestamping->socket);
    close_indirect(&timestamping->clock);
}

static bool bind_socket(int socket, const char *name)
{
    const struct sockaddr_ll link = {.sll_family = AF_PACKET,
                                     .sll_protocol = htons(PROBE_ETHERTYPE),
                                     .sll_ifindex = (int)if_nametoindex(name)};
    return (bind(socket, (const struct sockaddr *)&link, sizeof link) == 0 &&
            setsockopt(socket, SOL_SOCKET, SO_TIMESTAMPING, &(int){NEEDED}, sizeof(int)) == 0 &&
            setsockopt(socket, SOL_PACKET, PACKET_QDISC_BYPASS, &(int){1}, sizeof(int)) == 0) ||
           fail("cannot open a packet socket with timestamps: %m");
}

bool timestamping_open(struct port *port)
{
    struct timestamping *timestamping = allocate(1, sizeof *timestamping);
    timestamping->timed = (struct timed_port){.clock_index = clock_index_of(port->name),
                                              .send = send_probe,
                                              .read_departure = read_departure,
                                              .read_arrival = read_arrival,
                                              .read_clock_ns = read_clock_ns,
                                              .close = close_all};
    port->timed = &timestamping->timed;
    AUTO_FREE char *path = format_text("/dev/ptp%d", port->timed->clock_index);
    timestamping->socket = socket(AF_PACKET, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    timestamping->clock = open(path, O_RDONLY | O_CLOEXEC);
    return (timestamping->clock >= 0 || fail("cannot open %s: %m", path)) &&
           bind_socket(timestamping->socket, port->name) && switch_on(port->name) &&
           start_sender(timestamping);
}
