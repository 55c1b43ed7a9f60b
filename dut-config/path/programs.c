#include "programs.h"

#include <bpf/bpf.h>

#include "common/memory.h"
#include "next_hop.h"

extern const unsigned char forward_object[];
extern const size_t forward_object_bytes;

static struct bpf_object *object;

void programs_unload(void)
{
    bpf_object__close(object);
    object = NULL;
}

static bool load(enum bpf_prog_type type)
{
    libbpf_set_print(NULL);
    object = bpf_object__open_mem(forward_object, forward_object_bytes, NULL);
    for (struct bpf_program *each = NULL;
         object && (each = bpf_object__next_program(object, each));)
        bpf_program__set_autoload(each, bpf_program__type(each) == type);
    return (object && bpf_object__load(object) == 0) ||
           fail_unsupported(
               "the kernel did not load a BPF program with a device map (Linux 5.9 or later): %m");
}

struct bpf_object *programs_load(enum bpf_prog_type type, const json_t *request)
{
    struct next_hops hops;
    programs_unload();
    bool loaded = next_hops_unpack(request, &hops) && load(type) &&
                  (bpf_map_update_elem(bpf_object__find_map_fd_by_name(object, "next_hop"),
                                       &(uint32_t){0}, &hops, BPF_ANY) == 0 ||
                   fail("cannot fill a BPF map: %m"));
    if (!loaded)
        programs_unload();
    return object;
}

void programs_count(json_t *counters)
{
    if (!object)
        return;
    int cpus = libbpf_num_possible_cpus();
    AUTO_FREE uint64_t *counts = allocate((size_t)cpus, sizeof *counts);
    if (bpf_map_lookup_elem(bpf_object__find_map_fd_by_name(object, "carried"), &(uint32_t){0},
                            counts) == 0)
        for (int cpu = 0; cpu < cpus; cpu++)
            json_add_count(counters, "path.carried", (int64_t)counts[cpu]);
}
