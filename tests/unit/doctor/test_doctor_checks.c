/* The doctor's judgement of machines that this one is not. */
#include "unit.h"

#include "common/memory.h"
#include "doctor/checks.h"

#define NIC "/sys/bus/pci/devices/0000:81:00.0/"
#define ICE_PACKAGE "/lib/firmware/intel/ice/ddp/ice.pkg"
#define PAGES "/sys/kernel/mm/hugepages/hugepages-2048kB/free_hugepages"

/* Two nodes of eight CPUs, set up as well as can be for cores 10 and 11. */
static const char *const tuned[][2] = {
    {"/proc/stat", "cpu  500 0 100 9400 0 0 0 0 400 0\ncpu0 1 2 3"},
    {"/proc/meminfo", "MemTotal: 9000000 kB\nMemAvailable:    8000000 kB\nBuffers: 1 kB"},
    {"/proc/1/comm", "systemd"},
    {"/proc/sys/kernel/numa_balancing", "0"},
    {"/sys/class/iommu/dmar0/uevent", ""},
    {"/sys/devices/system/node/node0/cpulist", "0-7"},
    {"/sys/devices/system/node/node1/cpulist", "8-15"},
    {NIC "class", "0x020000"},
    {NIC "numa_node", "1"},
    {NIC "uevent", "DRIVER=ice\nPCI_CLASS=20000"},
    {NIC "net/ens1f0/ifindex", "4"},
    {ICE_PACKAGE, ""},
    {PAGES, "0"},
    {CPU_FOLDER "online", "0-15"},
    {CPU_FOLDER "isolated", "10-13"},
    {CPU_FOLDER "intel_pstate/no_turbo", "1"},
    {CPU_FOLDER "cpu0/cpufreq/scaling_governor", "powersave"},
    {CPU_FOLDER "cpu10/cpufreq/scaling_governor", "performance"},
    {CPU_FOLDER "cpu10/topology/thread_siblings_list", "10,14"},
};

/* With one file changed, or removed where `text` is NULL. Returns the findings that are not "ok".
 */
static json_t *complaints(const char *path, const char *text)
{
    json_auto_t *readings = json_object(), *findings = json_array(),
                *ports = json_pack("[s]", "81:00.0");
    for (size_t i = 0; i < COUNT_OF(tuned); i++)
        json_object_set_new(readings, tuned[i][0], json_string(tuned[i][1]));
    if (text)
        json_object_set_new(readings, path, json_string(text));
    else
        json_object_del(readings, path);
    inventory_check(&(struct inventory){readings, ports, cpu_list_parse("10-11"), true}, "tester",
                    findings);
    json_t *bad = json_array();
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *finding = json_array_get(findings, i);
        if (strcmp(json_string_value(json_object_get(finding, "status")), "ok") != 0)
            json_array_append(bad, finding);
    }
    return bad;
}

static void a_tuned_machine_has_no_complaint(void **state)
{
    (void)state;
    json_auto_t *found = complaints("/none", NULL);
    assert_int_equal(json_array_size(found), 0);
}

static void each_fault_is_found_alone_with_its_fix(void **state)
{
    (void)state;
    static const struct {
        const char *path, *text, *check, *status, *finding, *fix;
    } faults[] = {
        {CPU_FOLDER "online", "0-10", "cpus", "problem", "not online: 11", "chcpu --enable 11"},
        {NIC "class", NULL, "nics", "problem", "no port 81:00.0", "/sys/class/net"},
        {ICE_PACKAGE, NULL, "nics", "problem", "ice.pkg for port 81:00.0", "firmware"},
        {"/sys/class/iommu/dmar0/uevent", NULL, "iommu", "lacking", "off", "intel_iommu=on"},
        {PAGES, NULL, "huge-pages", "problem", "no 2 MB pages", "linux-image"},
        {"/proc/meminfo", "MemAvailable: 51200 kB", "huge-pages", "problem", "200 MB, and only 50",
         "hugepages=100"},
        {"/run/fwdlab-gen.undo.abc", "[]", "journal", "noise", "fwdlab-gen.undo.abc",
         "--give-back"},
        {NIC "numa_node", "0", "numa", "noise", "cores are not: 10-11", "among 0-7"},
        {"/proc/sys/kernel/numa_balancing", "1", "numa", "noise", "moves pages", "balancing=0"},
        {CPU_FOLDER "cpu11/cpufreq/scaling_governor", "ondemand", "governor", "noise", "CPUs 11",
         "echo performance"},
        {CPU_FOLDER "intel_pstate/no_turbo", "0", "boost", "noise", "on", "echo 1 | sudo tee"},
        {"/proc/812/comm", "irqbalance", "irqbalance", "noise", "running", "stop irqbalance"},
        {"/proc/1/comm", NULL, "irqbalance", "unknown", "hidden", "pgrep"},
        {CPU_FOLDER "isolated", "11-13", "isolation", "noise", "CPUs 10-11", "isolcpus=10-11"},
        {CPU_FOLDER "cpu10/topology/thread_siblings_list", "10-11", "siblings", "noise", "10-11",
         "lscpu"},
        {"/proc/stat", "cpu  500 0 100 9150 0 0 0 250 400 0", "steal", "noise", "2.5%", "vcpupin"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        json_auto_t *found = complaints(faults[i].path, faults[i].text);
        const char *check, *status, *finding, *fix;
        if (!unpack(found, "[{s:s, s:s, s:s, s:s}!]", "check", &check, "status", &status, "finding",
                    &finding, "fix", &fix) ||
            strcmp(check, faults[i].check) != 0 || strcmp(status, faults[i].status) != 0 ||
            !strstr(finding, faults[i].finding) || !strstr(fix, faults[i].fix))
            fail_msg("%s: %s", faults[i].path, json_dumps(found, 0));
    }
}

static void a_node_of_minus_one_is_any(void **state)
{
    (void)state;
    json_auto_t *found = complaints(NIC "numa_node", "-1");
    assert_int_equal(json_array_size(found), 0);
}

static void an_e810_under_rdma_cannot_be_a_port(void **state)
{
    (void)state;
    json_auto_t *ports = json_pack("[s]", "e0"), *findings = json_array();
    json_auto_t *readings = json_pack("{s:s, s:s}", "/sys/class/net/e0/ifindex", "4",
                                      "/sys/class/net/e0/device/uevent", "DRIVER=ice\nPCI_ID=1");
    struct inventory inventory = {.readings = readings, .ports = ports};
    check_nics(&inventory, &(struct check_output){findings, "DUT", "nics"});
    assert_false(findings_have_problem(findings));
    json_object_set_new(readings, "/sys/class/net/e0/device/infiniband/irdma0/node_type",
                        json_string("1: CA"));
    check_nics(&inventory, &(struct check_output){findings, "DUT", "nics"});
    assert_true(findings_have_problem(findings));
    AUTO_FREE char *text = json_dumps(findings, 0);
    assert_non_null(strstr(text, "modprobe -r irdma"));
}

static void readings_keep_empty_and_long_files(void **state)
{
    (void)state;
    json_auto_t *readings =
        readings_parse("Welcome\n==> /empty <==\n\n==> /a:b <==\none\ntwo\n\n==> /last <==\nend");
    json_auto_t *expected =
        json_pack("{s:s, s:s, s:s}", "/empty", "", "/a:b", "one\ntwo", "/last", "end");
    assert_true(json_equal(readings, expected));
}

static void cpu_lists_go_both_ways(void **state)
{
    (void)state;
    static const char *const lists[][2] = {
        {"", ""}, {"0,1,2,5,7-9", "0-2,5,7-9"}, {"1022-99999999999", "1022-1023"}, {"(null)", ""}};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        cpu_set_t set = cpu_list_parse(lists[i][0]);
        AUTO_FREE char *text = cpu_list_format(&set);
        assert_string_equal(text, lists[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tuned_machine_has_no_complaint),
        cmocka_unit_test(each_fault_is_found_alone_with_its_fix),
        cmocka_unit_test(a_node_of_minus_one_is_any),
        cmocka_unit_test(an_e810_under_rdma_cannot_be_a_port),
        cmocka_unit_test(readings_keep_empty_and_long_files),
        cmocka_unit_test(cpu_lists_go_both_ways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
