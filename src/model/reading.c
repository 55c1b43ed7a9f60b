#include "reading.h"

#include <sys/param.h>

struct reading reading_decode(const json_t *message)
{
    const json_t *streams = json_object_get(message, "streams");
    const json_t *missed = json_object_get(message, "missed");
    struct reading reading = {.elapsed_ns = json_get_count(message, "elapsed_ns"),
                              .stream_count = MIN(json_array_size(streams), TRIAL_STREAMS),
                              .port_count = MIN(json_array_size(missed), LAB_PORTS_MAX)};
    for (size_t i = 0; i < reading.stream_count; i++) {
        const json_t *stream = json_array_get(streams, i);
        reading.streams[i] = (struct stream_reading){
            .sent = json_get_count(stream, "sent"),
            .unrouted = json_get_count(stream, "unrouted"),
            .refused = json_get_count(stream, "refused"),
            .received = json_get_count(stream, "received"),
            .corrupted = json_get_count(stream, "corrupted"),
            .lost = json_get_count(stream, "lost"),
            .p50_ns = json_get_number(stream, "p50_ns"),
            .p99_ns = json_get_number(stream, "p99_ns"),
        };
    }
    for (size_t i = 0; i < reading.port_count; i++)
        reading.missed[i] = json_integer_value(json_array_get(missed, i));
    return reading;
}
