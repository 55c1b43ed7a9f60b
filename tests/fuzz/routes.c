/* Feeds bytes to the route readers, and takes what they accept through the rest of a load. */
#include <assert.h>
#include <sys/param.h>

#include "common/memory.h"
#include "fuzz.h"
#include "routes/depth.h"
#include "routes/read/content.h"

struct memory_source {
    struct source source;
    const uint8_t *data;
    size_t size;
};

/* In small pieces, as a pipe gives them. */
static ssize_t read_memory(struct source *source, void *buffer, size_t size)
{
    struct memory_source *memory = (struct memory_source *)source;
    size = MIN(MIN(size, memory->size), 61);
    memcpy(buffer, memory->data, size);
    memory->data += size;
    memory->size -= size;
    return (ssize_t)size;
}

static void check_table(const struct table *real, bool folded)
{
    struct space space = space_make(real->family, folded);
    AUTO(table_free) struct table table = table_in_space(real, folded);
    for (size_t i = 0; i < table.count; i++)
        assert(table.prefixes[i].length <= family_bits(table.family));
    AUTO(table_free) struct table deepest = table_deepest(&table, &space);
    assert((deepest.count > 0) == (table.count > 0));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct memory_source memory = {.source.read = read_memory, .data = data, .size = size};
    AUTO(route_file_free) struct route_file file = {0};
    failure_set("%s", "");
    if (route_file_read(&memory.source, &file)) {
        check_table(&file.ipv4, size % 2);
        check_table(&file.ipv6, size % 2);
    } else {
        assert(*failure_message());
    }
    return 0;
}
