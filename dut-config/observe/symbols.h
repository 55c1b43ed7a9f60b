/* The names of the running kernel's functions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct symbols {
    char *text;
    struct symbol *entries; /* ascending */
    size_t count;
};

bool symbols_read(struct symbols *symbols);
void symbols_free(struct symbols *symbols);
const char *symbols_find(const struct symbols *symbols, uint64_t address);
