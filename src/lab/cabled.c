#include "cabled.h"

#include "common/memory.h"
#include "host/put_off.h"

static struct cabled *known;

static struct lab_kind kind_of(const struct lab_file *file)
{
    struct lab_kind kind = file->managed   ? cabled_managed
                           : file->has_dut ? cabled_unmanaged
                                           : cabled_looped;
    kind.name = file->path;
    kind.file = file;
    kind.capabilities |= CAN_RECEIVE | CAN_KEEP_TIME | CAN_SCALE | CAN_FILL_LINK;
    if (file->isolated && file->own_namespace)
        kind.capabilities |= CAN_SEND_REAL;
    if (file->may_reboot)
        kind.capabilities |= CAN_BOOT;
    bool all_pci = port_is_pci(list_text(file->tester.ports, SIDE_IN)) &&
                   port_is_pci(list_text(file->tester.ports, SIDE_OUT));
    kind.frame_bytes_max = all_pci ? JUMBO_FRAME_BYTES : AF_XDP_FRAME_BYTES_MAX;
    kind.needs_root = !file->tester.ssh;
    return kind;
}

const struct lab_kind *cabled_find(const char *path)
{
    for (struct cabled *lab = known; lab; lab = lab->next)
        if (strcmp(lab->path, path) == 0)
            return &lab->kind;
    return NULL;
}

const struct lab_kind *cabled_add(const struct lab_file *file)
{
    struct cabled *lab = allocate(1, sizeof *lab);
    lab->file = *file;
    lab->file.path = lab->path = format_text("%s", file->path);
    lab->kind = kind_of(&lab->file);
    lab->next = known;
    known = lab;
    return &lab->kind;
}

static bool check_listed(const struct core_wish *wish, const struct core_wish *listed)
{
    if (listed->count && wish->count > listed->count)
        return fail("%zu cores were asked for, and the lab file lists %zu", wish->count,
                    listed->count);
    for (size_t i = 0; listed->count && wish->listed && i < wish->count; i++) {
        bool found = false;
        for (size_t j = 0; j < listed->count; j++)
            found |= listed->cpus[j] == wish->cpus[i];
        if (!found)
            return fail("the lab file does not list CPU %d", wish->cpus[i]);
    }
    return true;
}

bool cabled_check(const struct cell *cell)
{
    const struct lab_file *file = cell->lab->file;
    struct core_wish cores = cores_among(&cell->tester_cores, &file->tester.cores);
    if (!check_listed(&cell->tester_cores, &file->tester.cores) ||
        (!file->tester.ssh && !cores_check(&cores)))
        return fail_context("tester_cores");
    put_off("the ports and cables of %s, and whether its DUT takes the settings and rules; 'fwdlab "
            "doctor' probes the cables",
            file->path);
    return check_listed(&cell->dut_cores, &file->dut.cores) || fail_context("dut_cores");
}
