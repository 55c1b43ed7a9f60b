#include "qdisc.h"

#include "common/memory.h"
#include "paths.h"

bool qdisc_apply(struct lab *lab, const struct cell *cell)
{
    for (unsigned i = 0; cell->qdisc && i < cell->egress; i++) {
        AUTO_FREE char *name = egress_name(i);
        json_t *shown = agent_ask(&lab->dut, "qdisc",
                                  json_pack("{s:s, s:s}", "name", name, "qdisc", cell->qdisc));
        if (!shown)
            return fail_context("qdisc=%s", cell->qdisc);
        json_object_set_new(lab->dut_facts, "qdisc", shown);
    }
    return true;
}
