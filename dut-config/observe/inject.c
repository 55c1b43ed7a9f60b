/* Times single frames through the router, with no tester and no BPF. A veth forwards inside the
 * sender's system call, so the clock is read around that. The same frame is also sent into a pair
 * that leads to no router, which times all that is not forwarding. */
#include <linux/if_packet.h>
#include <net/if.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/mac.h"
#include "common/marks.h"
#include "link/guest_ports.h"
#include "link/netlink.h"
#include "observe.h"
#include "packet/stamp.h"
#include "path/xdp.h"
#include "route/lookup.h"
#include "tables.h"

enum { FRAMES_MAX = 1 << 20, HARNESS_FRAMES = 128, HARNESS_PASSES = 3 };

struct injection {
    struct stamper stamper;
    struct frame_template frame;
    int socket;
};

/* The TSC counts the guest's instructions exactly. Its clock does only from Linux 5.8 on, which can
 * be told the TSC's rate. */
static int64_t ticks(void)
{
#ifdef __x86_64__
    return (int64_t)__builtin_ia32_rdtsc();
#else
    return now_ns();
#endif
}

/* Lowers each of `least_ns` to what its frame takes now. */
static bool send_pass(struct injection *injection, const char *link, int64_t *least_ns,
                      size_t count)
{
    uint8_t *bytes = injection->frame.bytes;
    struct sockaddr_ll to = {.sll_family = AF_PACKET, .sll_ifindex = (int)if_nametoindex(link)};
    for (uint32_t number = 0; number < count; number++) {
        stamp_frames(&injection->stamper, number, 0, (void *[BATCH]){bytes}, 0, 1);
        MARK(MARK_BEGIN);
        int64_t start_ns = ticks();
        ssize_t sent =
            sendto(injection->socket, bytes, template_size(&injection->frame, number)->length, 0,
                   (struct sockaddr *)&to, sizeof to);
        int64_t taken_ns = ticks() - start_ns;
        MARK(MARK_END);
        if (sent < 0)
            return fail("cannot send a frame into %s: %m", link);
        least_ns[number] = least_ns[number] ? MIN(least_ns[number], taken_ns) : taken_ns;
    }
    return true;
}

static int ascending(const void *left, const void *right)
{
    return (*(const int64_t *)left > *(const int64_t *)right) -
           (*(const int64_t *)left < *(const int64_t *)right);
}

/* [[nanoseconds, count], ...] in ascending order, or NULL. */
static json_t *time_frames(struct injection *injection, const char *link, size_t count, int passes)
{
    AUTO_FREE int64_t *least_ns = allocate(count, sizeof *least_ns);
    for (int pass = 0; pass < passes; pass++) /* each meets a route cache as the first did */
        if (!tables_flush_route_cache() || !send_pass(injection, link, least_ns, count))
            return NULL;
    qsort(least_ns, count, sizeof *least_ns, ascending);
    json_t *pairs = json_array();
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && least_ns[end] == least_ns[first])
            end++;
        json_array_append_new(
            pairs, json_pack("[I, I]", (json_int_t)least_ns[first], (json_int_t)(end - first)));
    }
    return pairs;
}

/* Before Linux 6.5 a frame is left to ksoftirqd whenever that is waiting to run. A sender that
 * gives way to everything never finds it waiting. */
static void give_way(bool yielding)
{
    sched_setscheduler(0, yielding ? SCHED_IDLE : SCHED_OTHER, &(struct sched_param){0});
    sched_yield();
}

static json_int_t frames_out(void)
{
    AUTO_LINK struct rtnl_link *link = netlink_link("out");
    return link ? (json_int_t)rtnl_link_get_stat(link, RTNL_LINK_TX_PACKETS) : 0;
}

static json_t *measure(struct injection *injection, size_t count, int passes)
{
    json_int_t before = frames_out();
    MARK(MARK_WORK);
    json_auto_t *counts = time_frames(injection, "in" FAR_END, count, passes);
    json_int_t left = (frames_out() - before) / passes;
    MARK(MARK_HARNESS);
    json_auto_t *harness =
        counts ? time_frames(injection, IDLE_LINK FAR_END, HARNESS_FRAMES, HARNESS_PASSES) : NULL;
    if (!harness)
        return NULL;
    size_t unrouted = stamper_misses(&injection->stamper, 0, count);
    return json_pack("{s:O, s:O, s:I, s:I}", "counts", counts, "harness", harness, "left", left,
                     "unrouted", (json_int_t)unrouted);
}

static bool build_frame(struct injection *injection, const json_t *description)
{
    const char *text;
    int family, folded;
    struct ether_addr mac;
    if (!unpack(description, "{s:i, s:b, s:s}", "family", &family, "folded", &folded, "mac",
                &text) ||
        !parse_mac(text, &mac))
        return false;
    struct space space = space_make(family, folded);
    if (!stamper_prepare(&injection->stamper, description, lookup_addresses(), &space, mac,
                         (struct share){0, 1}))
        return false;
    injection->frame = injection->stamper.frame;
    return true;
}

static bool open_socket(struct injection *injection)
{
    injection->socket = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);
    return injection->socket >= 0 ||
           fail_unsupported("the kernel has no packet sockets (CONFIG_PACKET): %m");
}

/* The router's ports must be stubs. "left" is how many frames of a pass came out. */
json_t *op_inject(const struct message *request)
{
    int frames, passes, by_stack = false;
    if (!unpack(request->body, "{s:i, s:i, s?b}", "frames", &frames, "passes", &passes, "by_stack",
                &by_stack) ||
        !xdp_equip_stubs(by_stack))
        return NULL;
    if (frames < 1 || frames > FRAMES_MAX || passes < 1)
        return result_of(fail("cannot send %d frames %d times", frames, passes));
    struct injection injection = {.socket = -1};
    give_way(true);
    json_t *result = build_frame(&injection, request->body) && open_socket(&injection)
                         ? measure(&injection, (size_t)frames, passes)
                         : NULL;
    give_way(false);
    close_indirect(&injection.socket);
    prefix_set_free(&injection.stamper.addresses.sources);
    return result;
}
