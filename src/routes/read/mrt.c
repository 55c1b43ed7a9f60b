/* MRT table dumps: TABLE_DUMP and TABLE_DUMP_V2 (RFC 6396), with add-path (RFC 8050). Only the
 * prefixes are kept, but the parts of each record must add up to its length. */
#include <inttypes.h>
#include <sys/param.h>

#include "common/fail.h"
#include "readers.h"

enum type { TABLE_DUMP = 12, TABLE_DUMP_V2 = 13, BGP4MP = 16, BGP4MP_ET = 17 };
enum { AFI_IPV4 = 1, AFI_IPV6 = 2 }; /* the subtypes of TABLE_DUMP */
enum subtype_v2 {
    PEER_INDEX_TABLE = 1,
    RIB_IPV4_UNICAST,
    RIB_IPV4_MULTICAST,
    RIB_IPV6_UNICAST,
    RIB_IPV6_MULTICAST,
    RIB_GENERIC,
    GEO_PEER_TABLE,
    RIB_IPV4_UNICAST_ADDPATH,
    RIB_IPV4_MULTICAST_ADDPATH,
    RIB_IPV6_UNICAST_ADDPATH,
    RIB_IPV6_MULTICAST_ADDPATH,
    RIB_GENERIC_ADDPATH,
};

enum {
    HEADER_BYTES = 12,
    TIME_BYTES = 4,
    SEQUENCE_BYTES = 4, /* in TABLE_DUMP, a view and a sequence number of two bytes each */
    STATUS_BYTES = 1,
    PEER_AS_BYTES = 2,
    PEER_INDEX_BYTES = 2,
    PATH_ID_BYTES = 4,
};

struct record {
    struct buffer *buffer;
    struct route_file *file;
    uint32_t left_bytes;
};

/* The next bytes of the record, valid until more are taken. */
static const uint8_t *take(struct record *record, size_t count)
{
    struct buffer *buffer = record->buffer;
    if (count > record->left_bytes) {
        failure_set("damaged: its parts are longer than its header says");
        return NULL;
    }
    if (!buffer_peek(buffer, count))
        return NULL;
    if (buffer->size < count) {
        failure_set("truncated: the file ends inside it");
        return NULL;
    }
    const uint8_t *bytes = (const uint8_t *)buffer->next;
    buffer_consume(buffer, count);
    record->left_bytes -= count;
    return bytes;
}

static bool take_number(struct record *record, size_t count, uint32_t *value)
{
    const uint8_t *bytes = take(record, count);
    *value = 0;
    for (size_t i = 0; bytes && i < count; i++)
        *value = *value << 8 | bytes[i];
    return bytes != NULL;
}

static bool take_address(struct record *record, size_t count, address_bits *bits)
{
    const uint8_t *bytes = take(record, count);
    if (!bytes)
        return false;
    struct prefix address = {0};
    memcpy(address.address, bytes, count);
    *bits = prefix_bits(&address);
    return true;
}

static bool take_length(struct record *record, int family, uint32_t *length)
{
    if (!take_number(record, 1, length))
        return false;
    return *length <= family_bits(family) ||
           fail("damaged: an IPv%d prefix of length %" PRIu32, family, *length);
}

static bool skip_attributes(struct record *record)
{
    uint32_t count;
    return take_number(record, 2, &count) && take(record, count);
}

static bool skip_rest(struct record *record)
{
    while (record->left_bytes)
        if (!take(record, MIN(record->left_bytes, BUFFER_PEEK_MAX)))
            return false;
    return true;
}

static bool read_table_dump(struct record *record, int family)
{
    size_t address_bytes = family_bits(family) / 8;
    address_bits bits;
    uint32_t length;
    return take(record, SEQUENCE_BYTES) && take_address(record, address_bytes, &bits) &&
           take_length(record, family, &length) &&
           take(record, STATUS_BYTES + TIME_BYTES + address_bytes + PEER_AS_BYTES) &&
           skip_attributes(record) &&
           route_file_add(record->file, &(struct destination){family, bits, length});
}

static bool read_rib(struct record *record, int family, size_t path_id_bytes)
{
    address_bits bits;
    uint32_t length, entries;
    if (!take(record, SEQUENCE_BYTES) || !take_length(record, family, &length) ||
        !take_address(record, (length + 7) / 8, &bits) || !take_number(record, 2, &entries))
        return false;
    for (; entries; entries--)
        if (!take(record, PEER_INDEX_BYTES + TIME_BYTES + path_id_bytes) ||
            !skip_attributes(record) ||
            !route_file_add(record->file, &(struct destination){family, bits, length}))
            return false;
    return true;
}

static bool read_table_dump_v2(struct record *record, uint32_t subtype)
{
    switch (subtype) {
    case RIB_IPV4_UNICAST:
        return read_rib(record, 4, 0);
    case RIB_IPV6_UNICAST:
        return read_rib(record, 6, 0);
    case RIB_IPV4_UNICAST_ADDPATH:
        return read_rib(record, 4, PATH_ID_BYTES);
    case RIB_IPV6_UNICAST_ADDPATH:
        return read_rib(record, 6, PATH_ID_BYTES);
    case PEER_INDEX_TABLE:
    case GEO_PEER_TABLE:
        return skip_rest(record);
    default:
        record->file->counts[ENTRY_SKIPPED]++;
        return skip_rest(record);
    }
}

static bool read_body(struct record *record, uint32_t type, uint32_t subtype)
{
    record->file->format = type == TABLE_DUMP ? "MRT TABLE_DUMP" : "MRT TABLE_DUMP_V2";
    if (type == TABLE_DUMP && (subtype == AFI_IPV4 || subtype == AFI_IPV6))
        return read_table_dump(record, subtype == AFI_IPV4 ? 4 : 6);
    if (type == TABLE_DUMP_V2 && subtype >= PEER_INDEX_TABLE && subtype <= RIB_GENERIC_ADDPATH)
        return read_table_dump_v2(record, subtype);
    if (type == BGP4MP || type == BGP4MP_ET)
        return fail(UPDATES_REFUSAL);
    return fail("type %" PRIu32 ", subtype %" PRIu32 " is no part of a table dump", type, subtype);
}

static bool read_record(struct buffer *buffer, struct route_file *file)
{
    struct record record = {.buffer = buffer, .file = file, .left_bytes = HEADER_BYTES};
    uint32_t type, subtype, body_bytes;
    if (!take(&record, TIME_BYTES) || !take_number(&record, 2, &type) ||
        !take_number(&record, 2, &subtype) || !take_number(&record, 4, &body_bytes))
        return false;
    record.left_bytes = body_bytes;
    if (!read_body(&record, type, subtype))
        return false;
    return !record.left_bytes || fail("damaged: its parts are shorter than its header says");
}

bool mrt_recognize(const struct buffer *buffer)
{
    if (buffer->size < TIME_BYTES + 2 || buffer->next[TIME_BYTES] != 0)
        return false;
    char type = buffer->next[TIME_BYTES + 1];
    return type == TABLE_DUMP || type == TABLE_DUMP_V2 || type == BGP4MP || type == BGP4MP_ET;
}

bool mrt_read(struct buffer *buffer, struct route_file *file)
{
    while (buffer_peek(buffer, 1)) {
        uint64_t offset = buffer->offset;
        if (!buffer->size)
            return true;
        if (!read_record(buffer, file))
            return !buffer->failed && fail_context("MRT record at byte %" PRIu64, offset);
    }
    return false;
}
