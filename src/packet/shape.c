#include "shape.h"

unsigned shape_least_bytes(int protocol, int family)
{
    return family == 4 ? 64 : protocol == PROTOCOL_TCP_SYN ? 82 : 78;
}

double shape_mean_bytes(const struct shape *shape, int family)
{
    if (shape->replayed_bytes > 0)
        return shape->replayed_bytes;
    if (!shape->mixed)
        return (double)shape->frame_bytes;
    unsigned least = shape_least_bytes(shape->protocol, family);
    return (7.0 * least + 4 * IMIX_MIDDLE_BYTES + IMIX_LARGEST_BYTES) / 12;
}

void shape_pack(const struct shape *shape, json_t *object)
{
    json_object_update_new(object, json_pack("{s:i, s:i, s:b, s:i}", "protocol", shape->protocol,
                                             "frame_bytes", (int)shape->frame_bytes, "mixed",
                                             shape->mixed, "flows", (int)shape->flows));
}

bool shape_unpack(const json_t *object, struct shape *shape)
{
    int protocol = 0, frame_bytes = 0, mixed = 0, flows = 0;
    bool unpacked = unpack(object, "{s:i, s:i, s:b, s:i}", "protocol", &protocol, "frame_bytes",
                           &frame_bytes, "mixed", &mixed, "flows", &flows);
    *shape = (struct shape){protocol, (uint32_t)frame_bytes, mixed, (uint32_t)flows, 0};
    return unpacked;
}
