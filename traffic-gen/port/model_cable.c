/* What lies between the modelled NICs: a cable, with the faults and the DUT that were asked for. */
#include "model_parts.h"

#define FLAP_S 1e-3

static bool survives(struct model *nic, const struct descriptor *frame)
{
    struct cable *cable = &nic->cable;
    uint64_t number = ++cable->frames;
    if (cable->cut_after && number > cable->cut_after)
        return false;
    if (cable->flap_every && number % cable->flap_every == 0) {
        cable->down_until = frame->time + FLAP_S * nic->wire.ticks_per_s;
        cable->flaps++;
    }
    if (frame->time < cable->down_until)
        return false;
    bool is_dropped = cable->drop_every && number % cable->drop_every == 0;
    cable->dropped += is_dropped;
    return !is_dropped;
}

static void forward_until(struct model *nic, double time)
{
    struct cable *cable = &nic->cable;
    for (;;) {
        size_t at = cable->left % cable->places, count = 0;
        size_t most =
            RTE_MIN(RTE_MIN(cable->entered - cable->left, cable->places - at), BATCH + 0UL);
        while (count < most && cable->held[at + count].time <= time)
            count++;
        if (!count)
            return;
        model_arrive(nic->far_end, &cable->held[at], count);
        cable->left += count;
    }
}

static void enter_dut(struct model *nic, const struct descriptor *frame)
{
    struct cable *cable = &nic->cable;
    double start = RTE_MAX(frame->time, cable->dut_free_at);
    if (start - frame->time > (double)(cable->dut_frames - 1) * cable->service_ticks ||
        frame->length > nic->length_max || cable->entered - cable->left == cable->places)
        return;
    size_t at = cable->entered++ % cable->places;
    if (cable->entered - cable->left == 1 || cable->room_used + nic->length_max > cable->room_bytes)
        cable->room_used = 0;
    uint8_t *room = cable->room + cable->room_used;
    cable->room_used += frame->length;
    cable->dut_free_at = start + cable->service_ticks;
    cable->held[at] = (struct descriptor){memcpy(room, frame->data, frame->length), frame->length,
                                          cable->dut_free_at};
}

void cable_carry(struct model *nic, const struct descriptor *frames, size_t count)
{
    struct cable *cable = &nic->cable;
    if (cable->is_plain) {
        model_arrive(nic->far_end, frames, count);
        return;
    }
    struct descriptor passed[BATCH];
    size_t passed_count = 0;
    rte_spinlock_lock(&cable->lock);
    if (cable->held)
        forward_until(nic, frames->time);
    for (const struct descriptor *frame = frames; frame < frames + count; frame++) {
        if (!survives(nic, frame))
            continue;
        if (cable->held)
            enter_dut(nic, frame);
        else
            passed[passed_count++] = *frame;
    }
    if (passed_count)
        model_arrive(nic->far_end, passed, passed_count);
    rte_spinlock_unlock(&cable->lock);
}

void cable_advance(struct model *nic, double now)
{
    if (!nic->cable.held)
        return;
    rte_spinlock_lock(&nic->cable.lock);
    forward_until(nic, now);
    rte_spinlock_unlock(&nic->cable.lock);
}
