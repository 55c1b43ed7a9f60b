#include "queue_spread.h"

#include <math.h>

#include "common/memory.h"

#define CHANCE_SIGMAS 4

json_t *queue_spread_read(const struct measurement *measurement)
{
    const struct cell *cell = measurement->cell;
    json_auto_t *ports = json_object();
    bool is_spread = cell->sends && cell->lab->capabilities & CAN_PIN && cell->dut_cores.count > 1;
    for (enum side side = 0; is_spread && side <= (cell->both_ways ? SIDE_OUT : SIDE_IN); side++) {
        json_auto_t *reply = agent_ask(
            &measurement->lab->dut, "queue_frames",
            json_pack("{s:s, s:i}", "name", side_name(side), "queues", (int)cell->dut_cores.count));
        if (json_object_set(ports, side_name(side), json_object_get(reply, "frames")) != 0)
            return NULL;
    }
    return json_incref(ports);
}

double queue_imbalance(const json_t *frames)
{
    double sum = 0, most = 0;
    for (size_t i = 0; i < json_array_size(frames); i++) {
        sum += json_number_value(json_array_get(frames, i));
        most = fmax(most, json_number_value(json_array_get(frames, i)));
    }
    double even = sum / (double)json_array_size(frames);
    return most > even + CHANCE_SIGMAS * sqrt(even) ? most / even : 1;
}

static json_t *subtract(const json_t *before, const json_t *after)
{
    json_t *moved = json_is_array(after) ? json_array() : json_null();
    for (size_t i = 0; i < json_array_size(after); i++)
        json_array_append_new(moved, json_integer(json_integer_value(json_array_get(after, i)) -
                                                  json_integer_value(json_array_get(before, i))));
    return moved;
}

void queue_spread_add(struct measurement *measurement, const json_t *before, const json_t *after)
{
    json_auto_t *ports = json_object();
    const char *name;
    json_t *counts;
    json_object_foreach((json_t *)after, name, counts) {
        json_t *frames = subtract(json_object_get(before, name), counts);
        json_object_set_new(ports, name, frames);
        double imbalance = queue_imbalance(frames), queues = (double)json_array_size(frames);
        if (imbalance > QUEUE_IMBALANCE_NOTED && !measurement->note)
            measurement->note = format_text(
                "one of the %.0f queues of the DUT's port %s got %.0f%% of its frames, so "
                "dut_cores were not evenly loaded; send more flows",
                queues, name, 100 * imbalance / queues);
    }
    if (json_object_size(ports))
        measurement_set(measurement, "dut_queue_frames", json_incref(ports));
}
