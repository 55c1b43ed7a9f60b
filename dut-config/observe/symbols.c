#include "symbols.h"

#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "common/memory.h"
#include "observe.h"

struct symbol {
    uint64_t address;
    const char *name;
};

static int by_address(const void *left, const void *right)
{
    const struct symbol *first = left, *second = right;
    return (first->address > second->address) - (first->address < second->address);
}

/* Lines of "ADDRESS TYPE NAME", and perhaps a tab and the module. */
bool symbols_read(struct symbols *symbols)
{
    *symbols = (struct symbols){.text = file_read_text("/proc/kallsyms")};
    if (symbols->text)
        symbols->entries =
            allocate(strlen(symbols->text) / strlen("0 t x\n") + 1, sizeof *symbols->entries);
    for (char *rest = symbols->text; rest;) {
        char *line = strsep(&rest, "\n");
        uint64_t address = strtoull(line, &line, 16);
        if (!address || strlen(line) < strlen(" t x") || !strchr("tTwW", line[1]))
            continue;
        line += strlen(" t ");
        symbols->entries[symbols->count++] = (struct symbol){address, strsep(&line, "\t")};
    }
    if (!symbols->count)
        return fail_unsupported("the kernel shows no addresses in /proc/kallsyms");
    qsort(symbols->entries, symbols->count, sizeof *symbols->entries, by_address);
    return true;
}

void symbols_free(struct symbols *symbols)
{
    free(symbols->text);
    free(symbols->entries);
}

const char *symbols_find(const struct symbols *symbols, uint64_t address)
{
    size_t low = 0, high = symbols->count; /* the first that lies above it */
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (symbols->entries[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    while (low > 1 && symbols->entries[low - 2].address == symbols->entries[low - 1].address)
        low--; /* the kernel lists a function before its aliases, such as __lock_text_start */
    return low ? symbols->entries[low - 1].name : "[unknown]";
}

/* The name for each of the attached 64-bit addresses. */
json_t *op_symbols(const struct message *request)
{
    AUTO(symbols_free) struct symbols symbols = {0};
    if (!symbols_read(&symbols))
        return NULL;
    const uint64_t *addresses = request->attachment.data;
    json_t *names = json_array();
    for (size_t i = 0; i < request->attachment.bytes / sizeof *addresses; i++)
        json_array_append_new(names, json_text(symbols_find(&symbols, addresses[i])));
    return names;
}
