#include "file.h"

#include "common/memory.h"
#include "common/random.h"

bool route_file_add(struct route_file *file, int family, address_bits bits, unsigned length)
{
    struct table *table = family == 4 ? &file->ipv4 : &file->ipv6;
    struct prefix prefix = prefix_make(bits, length);
    file->masked += (bits & ~length_mask(length)) != 0;
    /* A BGP dump repeats each prefix for each peer, so this saves most of the memory. */
    if (table->count && memcmp(&table->prefixes[table->count - 1], &prefix, sizeof prefix) == 0) {
        file->duplicates++;
        return true;
    }
    if (table->count == FILE_ROUTES_MAX)
        return fail("more than %d IPv%d routes, which is the limit", FILE_ROUTES_MAX, family);
    table_append(table, &prefix);
    return true;
}

void route_file_free(struct route_file *file)
{
    table_free(&file->ipv4);
    table_free(&file->ipv6);
}

static uint64_t mix(uint64_t digest, uint64_t value)
{
    digest ^= value;
    return random_next(&digest);
}

static uint64_t mix_table(uint64_t digest, const struct table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        address_bits bits = prefix_bits(&table->prefixes[i]);
        digest = mix(mix(digest, (uint64_t)(bits >> 64)), (uint64_t)bits);
        digest = mix(digest, table->prefixes[i].length);
    }
    return mix(digest, table->count);
}

uint64_t route_file_digest(const struct route_file *file)
{
    return mix_table(mix_table(0, &file->ipv4), &file->ipv6);
}
