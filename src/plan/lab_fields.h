/* The table of what a lab file may say, apart from keys. */
#pragma once

#include "model/lab_file.h"

/* The DUTs that a field goes with. */
enum field_use { FOR_ANY, FOR_MANAGED, FOR_UNMANAGED };

struct field {
    const char *name; /* such as "dut.ports" */
    /* Sets `member`, which may then point into `value`. */
    bool (*parse)(json_t *value, void *member);
    size_t offset; /* in struct lab_file */
    enum field_use use;
};

/* Fails with the nearest name. */
const struct field *field_find(const char *name);
