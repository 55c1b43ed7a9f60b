#include "logged.h"

#include "common/memory.h"
#include "results/store/timeline.h"

struct log {
    const struct measurement *measurement;
    const struct watcher *next; /* or NULL */
    struct timeline_file file;
    bool has_rows;
};

static bool begin(struct log *log)
{
    const struct measurement *measurement = log->measurement;
    json_auto_t *head =
        json_pack("{s:I, s:i, s:O}", "cell", (json_int_t)measurement->cell->index, "repeat",
                  measurement->repeat, "params", measurement->cell->params);
    return timeline_open(&log->file, measurement->folder, head);
}

/* A trial that is run again gets a new file. */
static void see(void *context, const struct second *second)
{
    struct log *log = context;
    if (log->has_rows && second->from_ns == 0) {
        json_decref(timeline_finish(&log->file, log->measurement->folder));
        timeline_close(&log->file);
        log->file.failed = !begin(log);
    }
    log->has_rows = true;
    timeline_append(&log->file, second_json(second));
    if (log->next)
        log->next->see(log->next->context, second);
}

static bool go_on(void *context)
{
    const struct watcher *next = ((struct log *)context)->next;
    return !next || !next->go_on || next->go_on(next->context);
}

bool trial_run_logged(struct measurement *measurement, struct trial_plan plan, struct trial *trial,
                      bool (*run)(struct measurement *, struct trial_plan, struct trial *))
{
    struct log log = {measurement, .next = measurement->watcher};
    struct watcher watcher = {see, go_on, &log, log.next ? log.next->input : -1,
                              log.next && log.next->asks_dut};
    measurement->watcher = &watcher;
    json_t *rows = begin(&log) && run(measurement, plan, trial)
                       ? timeline_finish(&log.file, measurement->folder)
                       : NULL;
    measurement->watcher = log.next;
    if (rows)
        measurement_add(measurement,
                        json_pack("{s:o, s:s}", "timeline", rows, "timeline_file", log.file.name));
    timeline_close(&log.file);
    return rows;
}
