#include "doctor.h"

#include <unistd.h>

#include "acceptance.h"
#include "capacity.h"
#include "checks.h"
#include "common/memory.h"
#include "lab/rights.h"
#include "lab/site.h"
#include "lab/testbed.h"

static void examine_site(const struct site *site, const char *machine, bool is_tester,
                         json_t *findings)
{
    json_auto_t *readings = readings_take(site);
    if (!readings) {
        AUTO_FREE char *target = shell_quote(site->ssh ? site->ssh : "");
        AUTO_FREE char *fix = format_text("ssh %s true # must work without a question", target);
        finding_add(&(struct check_output){findings, machine, "access"}, HEALTH_PROBLEM,
                    site->ssh ? fix : NULL, "%s", failure_message());
        return;
    }
    struct inventory inventory = {
        .readings = readings, .ports = site->ports, .is_tester = is_tester};
    for (size_t i = 0; site->cores.listed && i < site->cores.count; i++)
        CPU_SET(site->cores.cpus[i], &inventory.cores);
    inventory_check(&inventory, machine, findings);
}

/* /dev/kvm can be there and still run no kernel, so only a boot tells. */
static void check_kvm(const struct check_output *output, const json_t *dut_facts)
{
    const json_t *emulated = json_object_get(dut_facts, "emulated");
    if (json_is_false(emulated))
        finding_add(output, HEALTH_OK, NULL, "a guest has booted under it");
    else if (access("/sys/class/misc/kvm", F_OK) < 0)
        finding_add(output, HEALTH_LACKING,
                    "sudo modprobe -a kvm_intel kvm_amd # one will load, if the firmware allows",
                    "absent, so guests are emulated, and slow");
    else if (emulated)
        finding_add(output, HEALTH_LACKING,
                    "fwdlab run lookup clock=instructions # is exact under emulation",
                    "it fails a test boot, or FWDLAB_KVM is off, so guests are emulated, and slow");
    else
        finding_add(output, HEALTH_UNKNOWN, "sudo fwdlab doctor kernel=debian:stable",
                    "present, but only a boot shows that it works");
}

static void report_port(const struct check_output *output, const struct lab *lab, enum side side)
{
    const json_t *port = json_array_get(json_object_get(lab->tester_facts, "ports"), side);
    const char *name = list_text(lab->kind->file->tester.ports, side);
    long long speed = json_get_count(port, "speed_mbps");
    if (speed)
        finding_add(output, HEALTH_OK, NULL, "port %s is up at %lld Mbit/s", name, speed);
    else if (lab->link_bps > 0)
        finding_add(output, HEALTH_OK, NULL, "port %s is up", name);
    else
        finding_add(output, HEALTH_LACKING, "$EDITOR LAB.lua # add link = \"10Gbps\"",
                    "port %s is up, but tells no speed, which rate=N%% needs", name);
    if (json_is_true(json_object_get(port, "pause")))
        finding_add(output, HEALTH_NOISE,
                    "sudo ethtool --pause INTERFACE autoneg off rx off tx off # on the DUT",
                    "port %s keeps pause frames on, so the DUT can slow the tester down", name);
}

static void report_failed_start(const struct check_output *output, struct lab *lab,
                                const struct cell *cell)
{
    if (lab->kind && lab->kind->explain)
        lab->kind->explain(lab);
    bool may_be_cables = cell->lab->file && failure_code() == FAILURE_NO_LINK;
    finding_add(output, HEALTH_PROBLEM,
                may_be_cables
                    ? "sudo ethtool --identify INTERFACE 10 # blinks a port; the first of "
                      "each list share a cable"
                    : NULL,
                "%s", failure_message());
}

/* Starting a lab ends with a probe frame through it. Returns the DUT's facts, or NULL. */
static json_t *try_lab(const struct check_output *output, const struct cell *cell,
                       const struct acceptance *acceptance)
{
    AUTO(testbed_free) struct testbed testbed = {0};
    testbed_reserve(&testbed, cell);
    testbed_arrange(&testbed, &cell, 1, 1);
    struct lab *lab = testbed.labs[0];
    if (!rights_check(rights_needed(cell)) || (cell->lab->check && !cell->lab->check(cell)) ||
        !lab_make_ready(lab, cell))
        report_failed_start(output, lab, cell);
    else if (agent_running(&lab->tester) && (cell->lab->file || agent_running(&lab->dut)))
        finding_add(output, HEALTH_OK, NULL, "a probe frame came back");
    else
        finding_add(output, HEALTH_OK, NULL, "it starts, and has no cable to probe");
    for (enum side side = 0; cell->lab->file && lab->tester_facts && side < SIDE_COUNT; side++)
        report_port(output, lab, side);
    if (acceptance && lab->identity)
        accept_running_lab(acceptance, lab, cell);
    return json_incref(lab->dut_facts);
}

json_t *doctor_examine(const struct cell *cell, const char *arguments, json_t *runs)
{
    json_t *findings = json_array();
    const struct lab_file *file = cell->lab->file;
    if (file)
        examine_site(&file->tester, "tester", true, findings);
    else
        examine_site(&(struct site){0}, "this machine", true, findings);
    if (file && file->has_dut && file->managed)
        examine_site(&file->dut, "DUT", false, findings);

    AUTO_FREE char *title = format_text("lab=%s", cell->lab->name);
    AUTO_FREE char *as_root = format_text("sudo fwdlab doctor%s", arguments);
    struct check_output output = {findings, title, "cabling"};
    struct acceptance acceptance = {findings, runs, title};
    bool accepts = runs && cell->lab->capabilities & CAN_FILL_LINK && cell->sends;
    json_auto_t *dut_facts = NULL;
    if (cell->lab->needs_root && !launcher_is_root())
        finding_add(&output, HEALTH_UNKNOWN, as_root, "a probe through this lab takes root");
    else if (cell->lab->capabilities & CAN_KEEP_TIME) /* lab=pcap would overwrite its file */
        dut_facts = try_lab(&output, cell, accepts ? &acceptance : NULL);
    if (json_object_size(runs))
        accept_other_labs(&acceptance, cell);
    if (cell->lab->capabilities & CAN_KEEP_TIME && !findings_have_problem(findings))
        capacity_check(&(struct check_output){findings, "lab=nic", "speed"}, file);
    if (!file)
        check_kvm(&(struct check_output){findings, "guests", "kvm"}, dut_facts);
    return findings;
}
