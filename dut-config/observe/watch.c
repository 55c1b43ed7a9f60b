/* Samples the DUT's health from an ordinary thread on the forwarding core. How late that thread
 * wakes is itself a finding; however late, it keeps its samples until they are asked for. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/cpu.h"
#include "common/file.h"
#include "common/memory.h"
#include "common/stop.h"
#include "cpu_clock.h"
#include "observe.h"
#include "tables.h"

enum { WAKES_IN_A_SAMPLE = 5, MESSAGES_MAX = 10, KERNEL_RECORD_BYTES = 8192 };

static struct watch {
    json_t *samples; /* NULL while it does not run */
    json_t *threads;
    int family, cpu;
    int64_t period_ns;
    int kernel_log;
    pthread_t thread;
    sem_t ending;
} watch;

static void take_sample(int64_t start_ns, int64_t delay_ns)
{
    json_t *sample = json_pack("{s:I, s:I}", "t_ns", (json_int_t)(now_ns() - start_ns), "delay_ns",
                               (json_int_t)delay_ns);
    json_object_set_new(sample, "cores", cpu_clock_cores(watch.threads));
    tables_read(sample, watch.family);
    AUTO_FREE char *memory = file_read_text("/proc/meminfo");
    const char *available = memory ? strstr(memory, "MemAvailable:") : NULL;
    if (available)
        json_add_count(sample, "memory_bytes",
                       1024 * (atoll(memory + strlen("MemTotal:")) -
                               atoll(available + strlen("MemAvailable:"))));
    json_array_append_new(watch.samples, sample);
}

static void *keep_sampling(void *unused)
{
    cpu_pin(0, watch.cpu);
    const int64_t start_ns = now_ns(), step_ns = watch.period_ns / WAKES_IN_A_SAMPLE;
    int64_t worst_ns = 0, sampled = 0;
    take_sample(start_ns, 0);
    for (bool ending = false; !ending && !stop_requested();) {
        int64_t due_ns = start_ns + roundup(now_ns() - start_ns + 1, step_ns);
        ending = semaphore_wait(&watch.ending, due_ns - now_ns());
        worst_ns = MAX(worst_ns, now_ns() - due_ns);
        int64_t periods = (now_ns() - start_ns) / watch.period_ns;
        if (periods > sampled || ending) {
            take_sample(start_ns, worst_ns);
            sampled = periods;
            worst_ns = 0;
        }
    }
    return unused;
}

json_t *op_watch(const struct message *request)
{
    json_int_t period_ns;
    if (watch.samples)
        return result_of(fail("the DUT is being watched already"));
    if (!unpack(request->body, "{s:i, s:i, s:O, s:I}", "family", &watch.family, "cpu", &watch.cpu,
                "threads", &watch.threads, "period_ns", &period_ns))
        return NULL;
    watch.period_ns = MAX(period_ns, MILLISECOND_NS);
    watch.kernel_log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    lseek(watch.kernel_log, 0, SEEK_END);
    watch.samples = json_array();
    sem_init(&watch.ending, 0, 0);
    thread_start(&watch.thread, keep_sampling, NULL);
    return json_object();
}

static bool is_complaint(const char *text)
{
    static const char *const words[] = {"table full", "overflow", "Out of memory",
                                        "lockup",     "stall",    "allocation failure",
                                        "WARNING",    "BUG"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strstr(text, words[i]))
            return true;
    return false;
}

/* EPIPE says once that the log has overwritten its oldest records; the newer ones follow. */
static ssize_t read_record(char record[KERNEL_RECORD_BYTES])
{
    ssize_t bytes;
    do
        bytes = read(watch.kernel_log, record, KERNEL_RECORD_BYTES - 1);
    while (bytes < 0 && errno == EPIPE);
    return bytes;
}

/* A record is "priority,sequence,time,flags;TEXT\n". */
static json_t *read_complaints(void)
{
    json_auto_t *seen = json_object();
    json_t *complaints = json_array();
    char record[KERNEL_RECORD_BYTES];
    for (ssize_t bytes; (bytes = read_record(record)) > 0;) {
        record[bytes] = '\0';
        record[strcspn(record, "\n")] = '\0';
        const char *text = strchr(record, ';');
        if (text++ && is_complaint(text) && !json_object_get(seen, text) &&
            json_array_size(complaints) < MESSAGES_MAX) {
            json_object_set_new(seen, text, json_true());
            json_array_append_new(complaints, json_text(text));
        }
    }
    return complaints;
}

json_t *op_watch_end(const struct message *request)
{
    (void)request;
    if (!watch.samples)
        return result_of(fail("the DUT is not being watched"));
    sem_post(&watch.ending);
    pthread_join(watch.thread, NULL);
    json_t *result =
        json_pack("{s:o, s:o}", "samples", watch.samples, "kernel_messages", read_complaints());
    close_indirect(&watch.kernel_log);
    json_decref(watch.threads);
    watch.samples = NULL;
    return result;
}
