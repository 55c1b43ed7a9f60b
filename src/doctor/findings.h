/* What the doctor has to say: an array of {"machine", "check", "status", "finding", "fix"}. */
#pragma once

#include <stdio.h>

#include "common/fail.h"
#include "common/json.h"

enum health {
    HEALTH_OK,
    HEALTH_UNKNOWN, /* it could not be found out; the fix says how to */
    HEALTH_NOISE,   /* results will scatter or drift */
    HEALTH_LACKING, /* some labs need it, but not the one in question */
    HEALTH_PROBLEM, /* this lab will not run */
};

/* Where a check's findings go. */
struct check_output {
    json_t *findings;
    const char *machine, *check;
};

/* `fix` is a command, or NULL. */
void finding_add(const struct check_output *output, enum health health, const char *fix,
                 const char *format, ...) PRINTF_LIKE(4);

/* The command that adds boot arguments, as a file with this name. The caller frees it. */
char *fix_by_boot_arguments(const char *name, const char *arguments);

bool findings_have_problem(const json_t *findings);
void findings_print(const json_t *findings, FILE *out);
