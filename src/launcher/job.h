/* One program that the launcher runs, from its request to its end. */
#pragma once

#include "common/job.h"

struct received_job {
    struct job_request request;
    size_t argument_bytes;
    int descriptors[JOB_DESCRIPTORS_MAX]; /* a 0 ends them */
};

/* The body of a thread, which owns `job`. `home` is the folder that the agents' folders lie in. */
void job_serve(struct received_job *job, const char *home);
