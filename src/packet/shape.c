#include "shape.h"

unsigned shape_least_bytes(int protocol, int family)
{
    if (protocol >= PROTOCOL_TCP_SYN_ACK)
        return family == 4 ? 70 : 90;
    return family == 4 ? 64 : protocol == PROTOCOL_TCP_SYN ? 82 : 78;
}

double shape_mean_bytes(const struct shape *shape, int family)
{
    if (shape->replayed_bytes > 0)
        return shape->replayed_bytes;
    if (!shape->mixed)
        return (double)(shape->frame_bytes + shape->outer_bytes);
    unsigned least = shape_least_bytes(shape->protocol, family);
    return (7.0 * least + 4 * IMIX_MIDDLE_BYTES + IMIX_LARGEST_BYTES) / 12 + shape->outer_bytes;
}

void shape_pack(const struct shape *shape, json_t *object)
{
    json_object_update_new(
        object,
        json_pack("{s:i, s:i, s:b, s:i, s:[i, i, i, i]}", "protocol", shape->protocol,
                  "frame_bytes", (int)shape->frame_bytes, "mixed", shape->mixed, "flows",
                  (int)shape->flows, "ports", shape->source_ports.first, shape->source_ports.count,
                  shape->destination_ports.first, shape->destination_ports.count));
}

bool shape_unpack(const json_t *object, struct shape *shape)
{
    int frame_bytes = 0, mixed = 0, flows = 0;
    *shape = (struct shape){0};
    bool unpacked = unpack(object, "{s:i, s:i, s:b, s:i, s?[i, i, i, i]}", "protocol",
                           &shape->protocol, "frame_bytes", &frame_bytes, "mixed", &mixed, "flows",
                           &flows, "ports", &shape->source_ports.first, &shape->source_ports.count,
                           &shape->destination_ports.first, &shape->destination_ports.count);
    shape->frame_bytes = (uint32_t)frame_bytes;
    shape->mixed = mixed;
    shape->flows = (uint32_t)flows;
    return unpacked;
}
