#include "config.h"

#include <fnmatch.h>
#include <stdarg.h>

#include "common/memory.h"
#include "input/copy.h"
#include "results/store/members.h"
#include "ruleset/sysctl_file.h"

#define SETUP_NS (300 * SECOND_NS)

/* Settings under net. that some kernels let a namespace write, though they hold for the host. */
static const char *const shared_sysctls[] = {
    "net.core.[rw]mem_*",
    "net.ipv?.neigh.default.*",
    "net.ipv4.tcp_allowed_congestion_control",
    "net.ipv4.vs.*",
    "net.netfilter.nf_conntrack_buckets",
    "net.netfilter.nf_conntrack_expect_max",
    "net.netfilter.nf_conntrack_max",
    "net.netfilter.nf_hooks_lwtunnel",
    "net.netfilter.nf_log_all_netns",
    "net.nf_conntrack_max",
};

bool sysctl_is_host_wide(const char *name)
{
    bool shared = strncmp(name, "net.", strlen("net.")) != 0;
    for (size_t i = 0; i < COUNT_OF(shared_sysctls); i++)
        shared |= fnmatch(shared_sysctls[i], name, 0) == 0;
    return shared;
}

void config_note(struct lab *lab, const char *format, ...)
{
    char note[2000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    if (!json_object_get(lab->dut_facts, "input_notes"))
        json_object_set_new(lab->dut_facts, "input_notes", json_array());
    json_array_append_new(json_object_get(lab->dut_facts, "input_notes"), json_text(note));
}

bool config_name_ports(struct lab *lab, const struct cell *cell)
{
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (strcmp(cell_port_name(cell, side), side_name(side)) != 0 &&
            !agent_tell(&lab->dut, "rename",
                        json_pack("{s:s, s:s}", "name", side_name(side), "new_name",
                                  cell_port_name(cell, side))))
            return fail_context("port_names");
    return true;
}

bool config_run_setup(struct lab *lab, const struct cell *cell)
{
    if (!cell->setup)
        return true;
    AUTO_FREE char *script = input_text(cell->setup);
    json_auto_t *result =
        script ? agent_request(&lab->dut,
                               (struct request){"setup",
                                                json_pack("{s:o}", "file", json_text(cell->setup)),
                                                {script, strlen(script)},
                                                SETUP_NS})
               : NULL;
    if (result && json_is_true(json_object_get(result, "filters")))
        lab->filters = true;
    return result || fail_context("setup=%s", cell->setup);
}

/* Returns false only for a setting that the DUT has and refuses. */
static bool try_setting(struct lab *lab, const char *name, const char *value, json_t *found,
                        bool *is_set)
{
    json_auto_t *read =
        agent_ask(&lab->dut, "sysctl", json_pack("{s:{s:s}}", "settings", name, value));
    json_object_update(found, read);
    *is_set = read;
    if (!read && !failure_is_unsupported())
        return false;
    lab->dut.erred = false;
    return true;
}

static json_t *read_sysctl_file(const struct cell *cell)
{
    const char *const ports[] = {cell_port_name(cell, SIDE_IN), cell_port_name(cell, SIDE_OUT)};
    AUTO_FREE char *text = input_text(cell->sysctl_file);
    return text ? sysctl_file_parse(cell->sysctl_file, text, ports) : NULL;
}

bool config_check(const struct cell *cell)
{
    json_auto_t *settings = cell->sysctl_file ? read_sysctl_file(cell) : json_array();
    return settings;
}

bool config_apply_sysctl_file(struct lab *lab, const struct cell *cell)
{
    if (!cell->sysctl_file)
        return true;
    AUTO_FREE char *shared = NULL, *lacked = NULL, *foreign = NULL;
    json_auto_t *settings = read_sysctl_file(cell);
    json_t *found = json_object(), *setting;
    json_object_set_new(lab->dut_facts, "sysctl_file", found);
    size_t i;
    json_array_foreach(settings, i, setting) {
        const char *name = member_text(setting, "name");
        bool is_set = true;
        if (json_is_true(json_object_get(setting, "other_port")))
            text_append(&foreign, ", ", name);
        else if (!(cell->lab->capabilities & CAN_FILL_TABLES) && sysctl_is_host_wide(name))
            text_append(&shared, ", ", name);
        else if (!try_setting(lab, name, member_text(setting, "value"), found, &is_set))
            return fail_context("%s:%jd", cell->sysctl_file,
                                (intmax_t)json_get_count(setting, "line"));
        if (!is_set)
            text_append(&lacked, ", ", name);
    }
    if (foreign)
        config_note(lab, "%s: left out, as of other ports than %s and %s: %s", cell->sysctl_file,
                    cell_port_name(cell, SIDE_IN), cell_port_name(cell, SIDE_OUT), foreign);
    if (shared)
        config_note(lab, "%s: left out, as this whole machine's (lab=vm sets them): %s",
                    cell->sysctl_file, shared);
    if (lacked)
        config_note(
            lab, "%s: left out, as absent or read-only in the router%s: %s", cell->sysctl_file,
            cell->lab->capabilities & CAN_FILL_TABLES ? "" : "'s namespace (try lab=vm)", lacked);
    return settings;
}
