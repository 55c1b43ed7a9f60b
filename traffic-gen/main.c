/* fwdlab-gen: the agent that sends frames and accounts for those that return. */
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/journal.h"
#include "common/memory.h"
#include "common/serve.h"
#include "open.h"
#include "port/eal.h"
#include "port/foreign_memory.h"
#include "port/huge_pages.h"
#include "port/pci.h"
#include "port/resolve.h"
#include "port/setup.h"
#include "port/timestamping.h"
#include "tester.h"

#define GIVE_BACK_OPTION "--give-back"

static struct tester tester;

static json_t *open_ports(const struct message *request)
{
    return open_tester(&tester, request->body);
}

static json_t *resolve(const struct message *request)
{
    return resolve_neighbor(tester.ports, tester.port_count, request->body);
}

static json_t *load_destinations(const struct message *request)
{
    unsigned stream;
    if (!unpack(request->body, "{s:i}", "stream", &stream))
        return NULL;
    if (stream >= TRIAL_STREAMS_MAX)
        return result_of(fail("there is no stream %u", stream));
    return result_of(address_sets_load(&tester.addresses[stream], request));
}

static json_t *load_recording(const struct message *request)
{
    if (!tester.worker_count)
        return result_of(fail("a recording needs open ports"));
    foreign_memory_withdraw();
    tester.stream_count = 0;
    return result_of(playback_load(&tester.playback, serve_take_attachment(request), request->body,
                                   (unsigned)tester.worker_count));
}

static json_t *give_sample(const struct message *request)
{
    (void)request;
    struct attachment pcap = {0};
    bool packed = sample_pack(&tester.sample, tester.start, tester.ticks_per_s, &pcap);
    serve_attach(pcap);
    return result_of(packed);
}

static json_t *drain(const struct message *request)
{
    trial_drain(&tester, json_get_count(request->body, "quiet_ns"),
                json_get_count(request->body, "linger_ns"));
    return trial_report(&tester);
}

static json_t *drain_more(const struct message *request)
{
    return tester.stream_count ? drain(request) : result_of(fail("no trial has run"));
}

static json_t *run_trial(const struct message *request)
{
    json_int_t loss_limit = -1;
    if (!unpack(request->body, "{s?I}", "loss_limit", &loss_limit) ||
        !trial_prepare(&tester, request->body) || !trial_send(&tester, (uint64_t)loss_limit))
        return NULL;
    return drain(request);
}

static void free_worker(struct worker *worker)
{
    flow_table_free(&worker->requests);
    for (size_t i = 0; i < PORTS_MAX; i++)
        receiver_free(&worker->receivers[i]);
    for (size_t i = 0; i < TRIAL_STREAMS_MAX && worker->streams[i]; i++) {
        stream_free(worker->streams[i]);
        free(worker->streams[i]);
    }
}

static void run_agent(void)
{
    static const struct operation operations[] = {
        {"open", open_ports},          {"resolve", resolve},    {"destinations", load_destinations},
        {"recording", load_recording}, {"sample", give_sample}, {"trial", run_trial},
        {"drain", drain_more},
    };
    serve(operations, COUNT_OF(operations));
    foreign_memory_withdraw();
    for (size_t i = 0; i < tester.port_count; i++)
        port_close(&tester.ports[i]);
    for (size_t i = 0; i < tester.worker_count; i++)
        free_worker(&tester.workers[i]);
    for (size_t i = 0; i < TRIAL_STREAMS_MAX; i++)
        address_sets_free(&tester.addresses[i]);
    playback_free(&tester.playback);
    sample_free(&tester.sample);
    eal_stop();
    /* The kernel takes a device back only from a process that no longer maps it. */
    if (journal_is_open()) {
        closefrom(STDERR_FILENO + 1);
        execl("/proc/self/exe", "fwdlab-gen", GIVE_BACK_OPTION, NULL); /* or else the watchdog */
    }
}

int main(int argc, char **argv)
{
    static const struct undo undos[] = {
        {"driver", pci_restore_driver, false},
        {"link", link_give_back, false},
        {"timestamping", timestamping_restore, false},
        {"pages", huge_pages_restore, false},
    };
    journal_init("fwdlab-gen", undos, COUNT_OF(undos));
    if (argc == 1)
        run_agent();
    else if (argc > 2 || strcmp(argv[1], GIVE_BACK_OPTION) != 0)
        errx(2, "fwdlab starts this program; its one option, " GIVE_BACK_OPTION
                ", returns the NICs that a killed run has kept");
    else if (!journal_recover())
        errx(EXIT_FAILURE, "%s", failure_message());
    return EXIT_SUCCESS;
}
