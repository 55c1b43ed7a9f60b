/* The labs with no router: null, loop and pcap. */
#include "common/memory.h"
#include "host/capture.h"
#include "tester.h"

#define CAPTURE_BYTES_MAX 20e9
enum { CAPTURE_OVERHEAD_BYTES = 12 }; /* a record's header, less the FCS */

static bool start_job(struct lab *lab, const struct cell *cell, struct job job)
{
    json_t *port =
        tester_port(cell->lab->name, cell->lab_argument ? cell->lab_argument : "", SIDE_IN);
    return tester_start(lab, job, json_pack("[o]", port), 0);
}

static bool start(struct lab *lab, const struct cell *cell)
{
    return start_job(lab, cell, (struct job){0});
}

static bool check_cores(const struct cell *cell)
{
    return cores_check(&cell->tester_cores) || fail_context("tester_cores");
}

static bool check_capture(const struct cell *cell)
{
    const char *path = cell->lab_argument;
    double bytes =
        cell_rate_pps(cell) * (double)cell->duration_ns / 1e9 *
        (shape_mean_bytes(&cell->traffic.shape, cell->table.family) + CAPTURE_OVERHEAD_BYTES);
    if (bytes > CAPTURE_BYTES_MAX)
        return fail("%s would take %.0f GB, and the limit is %.0f GB", path, bytes / 1e9,
                    CAPTURE_BYTES_MAX / 1e9);
    return capture_check(path);
}

/* The generator may be root, so it gets the open file, and the name only for its messages. */
static bool start_capture(struct lab *lab, const struct cell *cell)
{
    AUTO_CLOSE int file = capture_create(cell->lab_argument);
    return file >= 0 && start_job(lab, cell, (struct job){.files = {file}});
}

const struct lab_kind lab_null = {
    .name = "null",
    .capabilities = CAN_SEND_REAL | CAN_KEEP_TIME | CAN_SCALE,
    .frame_bytes_max = JUMBO_FRAME_BYTES,
    .start_s = 0.1,
    .check = check_cores,
    .start = start,
};

const struct lab_kind lab_loop = {
    .name = "loop",
    .capabilities = CAN_SEND_REAL | CAN_KEEP_TIME | CAN_RECEIVE | CAN_SCALE,
    .frame_bytes_max = JUMBO_FRAME_BYTES,
    .start_s = 0.1,
    .check = check_cores,
    .start = start,
};

const struct lab_kind lab_pcap = {
    .name = "pcap",
    .argument = "FILE",
    .capabilities = CAN_SEND_REAL,
    .frame_bytes_max = JUMBO_FRAME_BYTES,
    .start_s = 0.1,
    .check = check_capture,
    .start = start_capture,
};
