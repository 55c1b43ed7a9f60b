#include "lifecycle.h"

#include <stdlib.h>

#include "common/memory.h"
#include "common/stop.h"
#include "host/progress.h"
#include "router.h"
#include "timestamps.h"

const char *lab_identity(const struct cell *cell)
{
    return cell->lab->capabilities & (CAN_CONFIGURE | CAN_FILL_LINK) ? cell->router_identity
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
    lab->recording = NULL;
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
                        .space = lab->space,
                        .table = lab->table,
                        .table_identity = lab->table_identity};
}

bool lab_is_booted_for(const struct lab *lab, const struct cell *cell)
{
    return lab->boot_identity && strcmp(lab->boot_identity, cell->boot_identity) == 0;
}

static bool start_agents(struct lab *lab, const struct cell *cell)
{
    if (lab_is_booted_for(lab, cell)) {
        if (lab->kind->restart(lab, cell))
            return true;
        if (failure_code() == FAILURE_AGENT_LOST && !stop_requested())
            progress_notice("Starting the lab anew: %s", failure_message());
    }
    shut_down(lab);
    lab->kind = cell->lab;
    if (!lab->kind->start(lab, cell))
        return false;
    lab->boot_identity = format_text("%s", cell->boot_identity);
    return true;
}

bool lab_make_ready(struct lab *lab, const struct cell *cell)
{
    if (!load_table(lab, cell))
        return false;
    if (lab->identity)
        return true;
    progress_activity("starting the lab");
    if (!start_agents(lab, cell) || (agent_running(&lab->dut) && !router_set_up(lab, cell)) ||
        !timestamps_choose(lab, cell))
        return false;
    lab->identity = format_text("%s", lab_identity(cell));
    return true;
}

/* A part that has ended may show first as another's failure: without its tester, a guest's links
 * get no carrier. */
bool lab_blame_dut(struct lab *lab)
{
    if (!agent_check(&lab->dut) && !lab->dut.broke)
        lab->dut.erred = true;
    agent_check(&lab->far_ends);
    agent_check(&lab->tester);
    if (lab->tester.lost || lab->far_ends.lost || lab->dut.broke)
        return false;
    return lab->dut.erred || lab->dut_is_silent;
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
    table_free(&lab->table);
    free(lab->table_identity);
    *lab = (struct lab){0};
}
