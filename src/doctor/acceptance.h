/* A short run that shows whether a new lab's numbers can be trusted. */
#pragma once

#include "findings.h"
#include "lab/lab.h"

/* Each adds findings, and to `runs` the evidence for them, under the name of the check. */
struct acceptance {
    json_t *findings, *runs;
    const char *machine;
};

/* Counters, queues, and line rate if its ports are looped, in a lab that is ready. */
void accept_running_lab(const struct acceptance *acceptance, struct lab *lab,
                        const struct cell *cell);
/* Once that lab has stopped: line rate over spare ports, and timestamps. */
void accept_other_labs(const struct acceptance *acceptance, const struct cell *cell);
