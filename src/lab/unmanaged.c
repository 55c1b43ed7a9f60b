/* The cabled labs with no agent of ours at the far end: any router, or only a looped cable. */
#include <stdlib.h>

#include "cabled.h"
#include "common/memory.h"
#include "common/stop.h"
#include "host/progress.h"
#include "site.h"
#include "tester.h"

static bool check_address(const struct cell *cell, enum side side, enum host host)
{
    char text[PREFIX_TEXT_BYTES], range[PREFIX_TEXT_BYTES];
    int family = cell->table.family;
    struct space space = space_make(family, true);
    struct prefix address;
    if (!cell->table.folded || !lab_file_address(cell->lab->file, family, side, host, &address) ||
        prefix_contains(&space.range, &address))
        return true;
    return fail("%s: %s lies outside %s, so it needs addresses=real", cell->lab->name,
                prefix_format(&address, family, text), prefix_format(&space.range, family, range));
}

static bool check(const struct cell *cell)
{
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (!check_address(cell, side, HOST_DUT) || !check_address(cell, side, HOST_TESTER))
            return false;
    return cabled_check(cell);
}

/* Each command gets the table on its standard input, as `fwdlab routes --list` prints it. */
static bool run_commands(struct lab *lab, json_t *commands)
{
    AUTO_FREE char *list = allocate(commands ? lab->table.count + 1 : 1, PREFIX_TEXT_BYTES);
    char *end = list, text[PREFIX_TEXT_BYTES];
    for (size_t i = 0; commands && i < lab->table.count; i++)
        end = stpcpy(stpcpy(end, prefix_format(&lab->table.prefixes[i], lab->table.family, text)),
                     "\n");
    for (size_t i = 0; i < json_array_size(commands); i++)
        if (!site_run(&lab->kind->file->dut, json_array_get(commands, i),
                      (struct attachment){list, (size_t)(end - list)}))
            return false;
    return true;
}

static bool resolve(struct lab *lab, enum side side)
{
    char address[PREFIX_TEXT_BYTES], source[PREFIX_TEXT_BYTES];
    const struct space *space = &lab->space;
    struct prefix dut = space_host(space, side, HOST_DUT),
                  tester = space_host(space, side, HOST_TESTER);
    json_auto_t *found = agent_ask(&lab->tester, "resolve",
                                   json_pack("{s:i, s:i, s:b, s:s, s:s}", "port", side, "family",
                                             space->family, "folded", space->folded, "address",
                                             prefix_format(&dut, space->family, address), "source",
                                             prefix_format(&tester, space->family, source)));
    const char *mac;
    if (!found || !unpack(found, "{s:s}", "mac", &mac))
        return false;
    lab_learn_mac(lab, side, HOST_DUT, mac);
    return true;
}

static bool find_dut(struct lab *lab)
{
    const struct lab_file *file = lab->kind->file;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        for (enum host host = HOST_DUT; host <= HOST_TESTER; host++)
            lab_file_address(file, lab->space.family, side, host,
                             &lab->space.given_hosts[side][host == HOST_TESTER]);
        if (file->macs)
            lab_learn_mac(lab, side, HOST_DUT, list_text(file->macs, side));
        else if (!resolve(lab, side))
            return false;
    }
    lab->dut_facts =
        json_pack("{s:b, s:[s, s]}", "managed", false, "macs", lab_port_mac(lab, SIDE_IN, HOST_DUT),
                  lab_port_mac(lab, SIDE_OUT, HOST_DUT));
    return true;
}

static bool start(struct lab *lab, const struct cell *cell)
{
    return (run_commands(lab, lab->kind->file->setup) || fail_context("dut.setup")) &&
           cabled_start_tester(lab, cell) && find_dut(lab) && tester_probe(lab);
}

static void stop(struct lab *lab)
{
    int signal_number = stop_set_aside();
    if (!run_commands(lab, lab->kind->file->teardown))
        progress_notice("dut.teardown: %s", failure_message());
    stop_take_up(signal_number);
}

static bool start_looped(struct lab *lab, const struct cell *cell)
{
    if (!cabled_start_tester(lab, cell))
        return false;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        lab_learn_mac(lab, side, HOST_DUT, lab_port_mac(lab, !side, HOST_TESTER));
    return tester_probe(lab);
}

const struct lab_kind cabled_unmanaged = {
    .start_s = 2, .check = check, .start = start, .stop = stop};
const struct lab_kind cabled_looped = {.start_s = 2, .check = cabled_check, .start = start_looped};
