#include "file.h"

#include "common/memory.h"
#include "common/random.h"

const struct entry_count_name entry_count_names[ENTRY_COUNTS] = {
    [ENTRY_TITLE] = {"titles", "title and header lines"},
    [ENTRY_DUPLICATE] = {"duplicates", "duplicates merged"},
    [ENTRY_MASKED] = {"masked", "host bits masked"},
    [ENTRY_SKIPPED] = {"skipped", "skipped as local or not unicast"},
    [ENTRY_INACTIVE] = {"inactive", "skipped as not selected, valid or delegated"},
    [ENTRY_OTHER_COLUMN] = {"other_columns", "prefixes in other columns ignored"},
    [ENTRY_MULTIPATH] = {"multipath", "multipath routes read as plain ones"},
    [ENTRY_DISCARD] = {"discard", "blackhole and reject routes made to forward"},
    [ENTRY_OTHER_TABLE] = {"other_tables", "routes of other tables and VRFs put in the main one"},
    [ENTRY_OTHER_DEVICE] = {"other_devices", "routes of further devices given the one egress port"},
    [ENTRY_ENCAP] = {"encap", "routes read without their encapsulation"},
    [ENTRY_SELECTOR] = {"selectors", "routes read without their source or TOS"},
};

bool route_file_add(struct route_file *file, const struct destination *destination)
{
    int family = destination->family;
    struct table *table = family == 4 ? &file->ipv4 : &file->ipv6;
    struct prefix prefix = prefix_make(destination->bits, destination->length);
    file->counts[ENTRY_MASKED] += destination_has_host_bits(destination);
    /* A BGP dump repeats each prefix for each peer, so this saves most of the memory. */
    if (table->count && memcmp(&table->prefixes[table->count - 1], &prefix, sizeof prefix) == 0) {
        file->counts[ENTRY_DUPLICATE]++;
        return true;
    }
    if (table->count == FILE_ROUTES_MAX)
        return fail("more than %d IPv%d routes, which is the limit", FILE_ROUTES_MAX, family);
    table_append(table, &prefix);
    return true;
}

bool route_file_add_range(struct route_file *file, const struct destination *first,
                          const struct destination *last)
{
    if (first->family != last->family || first->bits > last->bits)
        return fail("the range ends before it starts, or in another family");
    address_bits end = last->bits | ~length_mask(family_bits(last->family));
    for (struct destination block = *first;; block.bits++) {
        for (block.length = 0;
             destination_has_host_bits(&block) || (block.bits | ~length_mask(block.length)) > end;)
            block.length++;
        if (!route_file_add(file, &block))
            return false;
        block.bits |= ~length_mask(block.length);
        if (block.bits == end)
            return true;
    }
}

bool route_file_add_block(struct route_file *file, const struct destination *first,
                          struct word count)
{
    double addresses = word_number(count), room = 0x1p32 - (double)(first->bits >> 96);
    if (first->family != 4 || addresses < 1 || addresses > room)
        return fail("'%.*s' is not a number of IPv4 addresses that can follow its start",
                    WORD_SHOWN(count));
    struct destination last = *first;
    last.bits += (address_bits)(uint64_t)(addresses - 1) << 96;
    return route_file_add_range(file, first, &last);
}

bool route_file_add_route(struct route_file *file, struct route *route)
{
    struct route whole = *route;
    *route = (struct route){0};
    if (!whole.destination.family)
        return true;
    if (whole.local || whole.inactive) {
        file->counts[whole.local ? ENTRY_SKIPPED : ENTRY_INACTIVE]++;
        return true;
    }
    file->counts[ENTRY_MULTIPATH] += whole.next_hops > 1;
    file->counts[ENTRY_DISCARD] += whole.discards;
    file->counts[ENTRY_OTHER_TABLE] += whole.in_other_table;
    file->counts[ENTRY_ENCAP] += whole.has_encap;
    file->counts[ENTRY_SELECTOR] += whole.has_selector;
    return route_file_add(file, &whole.destination);
}

void route_file_note_device(struct route_file *file, struct word device)
{
    if (*file->first_device)
        file->counts[ENTRY_OTHER_DEVICE] += !word_is(device, file->first_device);
    else
        snprintf(file->first_device, sizeof file->first_device, "%.*s", WORD_SHOWN(device));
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
