/* The labs that a lab file describes: a tester with real ports, and whatever they are cabled to. */
#pragma once

#include "lab.h"
#include "model/lab_file.h"

/* A lab file's lab. It lasts as long as the program, so it remembers what outlives a start. */
struct cabled {
    struct lab_kind kind;
    struct lab_file file;
    char *path;
    bool was_reached; /* the DUT has answered, so its silence would be a hang and not a typo */
    bool is_away;     /* the DUT runs a kernel that we have started */
    bool has_warned_of_rules, has_warned_of_flows;
    json_t *own_latency; /* the tester's, or NULL */
    struct cabled *next;
};

/* Makes a lab of a file that has been read, and takes over what the file holds. */
const struct lab_kind *cabled_add(const struct lab_file *file);
/* The lab that was made of the file at `path`, or NULL. */
const struct lab_kind *cabled_find(const char *path);

static inline struct cabled *cabled_of(const struct lab_kind *kind)
{
    return (struct cabled *)kind;
}

/* Whether a cell wants the kernel that the DUT has installed. */
static inline bool keeps_home_kernel(const struct cell *cell)
{
    return strcmp(cell->kernel, "running") == 0;
}

/* cabled_tester.c: opens the tester's ports unless they are open, and learns the link's speed. */
bool cabled_start_tester(struct lab *lab, const struct cell *cell);
/* Only starts its agent. */
bool cabled_start_agent(const struct lab_file *file, struct agent *tester);

/* The operations of each sort of lab. */
extern const struct lab_kind cabled_managed, cabled_unmanaged, cabled_looped;
/* What each of them checks. */
bool cabled_check(const struct cell *cell);
