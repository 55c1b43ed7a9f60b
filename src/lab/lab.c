#include "lab.h"

#include <net/ethernet.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "common/text.h"

static const struct lab_kind *const kinds[] = {&lab_netns, &lab_vm,  &lab_null,
                                               &lab_loop,  &lab_nic, &lab_pcap};

const struct lab_kind *lab_kind_find(const char *text, const char **argument)
{
    AUTO_FREE char *name = format_text("%.*s", (int)strcspn(text, ":"), text);
    *argument = text[strlen(name)] ? text + strlen(name) + 1 : NULL;
    struct suggestion suggestion = {.typed = name};
    AUTO_FREE char *usage = NULL;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const struct lab_kind *kind = kinds[i];
        if (strcmp(name, kind->name) == 0 &&
            (kind->argument ? *argument && **argument : !*argument))
            return kind;
        suggestion_offer(&suggestion, kind->name);
        if (suggestion.nearest == kind->name) {
            free(usage);
            suggestion.after = usage = kind->argument ? format_text(":%s", kind->argument) : NULL;
        }
    }
    failure_set("unknown value '%s'", text);
    suggestion_append(&suggestion);
    return NULL;
}

unsigned lab_frame_bytes(const struct cell *cell)
{
    const int family = cell->table.family;
    uint64_t bare = MAX(cell->traffic.shape.frame_bytes, cell->flood.shape.frame_bytes);
    return (unsigned)MAX(ETHER_MAX_LEN, bare) +
           MAX(link_outer_bytes(&cell->links, SIDE_IN, family),
               link_outer_bytes(&cell->links, SIDE_OUT, family));
}

int lab_mtu(const struct cell *cell)
{
    return (int)lab_frame_bytes(cell) - ETHER_HDR_LEN - ETHER_CRC_LEN;
}

const char *lab_mac(enum side side, enum host host)
{
    static const char *const macs[SIDE_COUNT][2] = {{"02:fd:00:00:00:01", "02:fd:00:00:00:02"},
                                                    {"02:fd:00:00:01:01", "02:fd:00:00:01:02"}};
    return macs[side][host == HOST_TESTER];
}

const char *lab_port_mac(const struct lab *lab, enum side side, enum host host)
{
    const char *own = lab->macs[side][host == HOST_TESTER];
    return *own ? own : lab_mac(side, host);
}

void lab_learn_mac(struct lab *lab, enum side side, enum host host, const char *mac)
{
    snprintf(lab->macs[side][host == HOST_TESTER], MAC_TEXT_BYTES, "%s", mac);
}

const char *side_name(enum side side)
{
    return side == SIDE_IN ? "in" : "out";
}
