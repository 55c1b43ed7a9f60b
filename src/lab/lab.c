#include "lab.h"

#include <net/ethernet.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "common/text.h"
#include "host/progress.h"
#include "model/lab_file.h"
#include "router.h"

static const struct lab_kind *const kinds[] = {&lab_netns, &lab_vm, &lab_null, &lab_loop,
                                               &lab_pcap};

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
    return (unsigned)MAX(ETHER_MAX_LEN,
                         MAX(cell->traffic.shape.frame_bytes, cell->flood.shape.frame_bytes));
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

const char *lab_identity(const struct cell *cell)
{
    return cell->lab->capabilities & CAN_CONFIGURE || cell->lab->file ? cell->router_identity
                                                                      : cell->boot_identity;
}

bool lab_must_restart(const char *identity, const struct cell *cell)
{
    return !identity || strcmp(identity, lab_identity(cell)) != 0 || cell->leaves_state ||
           !(cell->lab->capabilities & CAN_KEEP_TIME);
}

static bool load_table(struct lab *lab, const struct cell *cell)
{
    if (lab->table_identity && strcmp(lab->table_identity, cell->table_identity) == 0)
        return true;
    progress_activity("loading the table");
    table_free(&lab->table);
    free(lab->table_identity);
    lab->table_identity = NULL;
    if (!table_load(&cell->table, &lab->table))
        return false;
    lab->table_identity = format_text("%s", cell->table_identity);
    lab->space = space_make(lab->table.family, cell->table.folded);
    return true;
}

static void forget_router(struct lab *lab)
{
    free(lab->identity);
    for (size_t i = 0; i < COUNT_OF(lab->destinations_identity); i++) {
        free(lab->destinations_identity[i]);
        lab->destinations_identity[i] = NULL;
    }
    json_decref(lab->dut_facts);
    lab->identity = NULL;
    lab->dut_facts = NULL;
    lab->drops_early = lab->filters = lab->filters_egress = false;
}

static void shut_down(struct lab *lab)
{
    agent_stop(&lab->tester);
    if (lab->kind && lab->kind->stop)
        lab->kind->stop(lab);
    router_take_down(lab);
    agent_stop(&lab->dut);
    agent_stop(&lab->far_ends);
    forget_router(lab);
    free_indirect(&lab->boot_identity);
    json_decref(lab->tester_facts);
    memset(lab->space.given_hosts, 0, sizeof lab->space.given_hosts);
    *lab = (struct lab){.cores = lab->cores,
                        .unfinished = lab->unfinished,
                        .space = lab->space,
                        .table = lab->table,
                        .table_identity = lab->table_identity};
}

static void finish(struct lab *lab)
{
    if (lab->unfinished && lab->unfinished->finish)
        lab->unfinished->finish(lab->unfinished);
}

/* The CPUs of this machine that a cell takes. A tester that chooses its own takes none here. */
static struct core_wish local_cores(const struct cell *cell)
{
    const struct lab_file *file = cell->lab->file;
    if (!file)
        return cell->lab->capabilities & CAN_CONFIGURE ? (struct core_wish){.count = CORE_ROLES}
                                                       : cell->tester_cores;
    struct core_wish wish = cores_among(&cell->tester_cores, &file->tester.cores);
    return wish.listed && !file->tester.ssh ? wish : (struct core_wish){0};
}

static bool is_booted_for(const struct lab *lab, const struct cell *cell)
{
    return lab->boot_identity && strcmp(lab->boot_identity, cell->boot_identity) == 0;
}

static bool start_agents(struct lab *lab, const struct cell *cell)
{
    if (is_booted_for(lab, cell) && lab->kind->restart(lab, cell))
        return true;
    shut_down(lab);
    if (lab->unfinished != cell->lab)
        finish(lab);
    lab->kind = lab->unfinished = cell->lab;
    if (!lab->kind->start(lab, cell))
        return false;
    lab->boot_identity = format_text("%s", cell->boot_identity);
    return true;
}

static bool start(struct lab *lab, const struct cell *cell)
{
    progress_activity("starting the lab");
    if (!start_agents(lab, cell) || (agent_running(&lab->dut) && !router_set_up(lab, cell)))
        return false;
    lab->identity = format_text("%s", lab_identity(cell));
    return true;
}

/* Done before the turn, so that other runs need not wait for a download or a build. */
static bool prepare_boot(struct lab *lab, const struct cell *cell)
{
    shut_down(lab);
    cores_release(&lab->cores);
    if (cell->lab->fetch && !cell->lab->fetch(cell))
        return false;
    struct core_wish wish = local_cores(cell);
    cores_choose(&lab->cores, &wish);
    return true;
}

bool lab_begin_turn(struct lab *lab, const struct cell *cell)
{
    if (!is_booted_for(lab, cell) && !prepare_boot(lab, cell))
        return false;
    if (!cores_begin_turn(&lab->cores))
        return false;
    bool restart = lab_must_restart(lab->identity, cell);
    if (restart)
        lab_stop(lab);
    return load_table(lab, cell) && (!restart || start(lab, cell));
}

void lab_end_turn(struct lab *lab)
{
    cores_end_turn(&lab->cores);
}

void lab_stop(struct lab *lab)
{
    bool healthy = !lab->dut.lost && !lab->tester.lost && !lab->dut_is_silent;
    if (lab->boot_identity && lab->kind->restart && healthy)
        forget_router(lab);
    else
        shut_down(lab);
}

void lab_free(struct lab *lab)
{
    shut_down(lab);
    finish(lab);
    cores_release(&lab->cores);
    table_free(&lab->table);
    free(lab->table_identity);
    *lab = (struct lab){0};
}
