#include "map_file.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "common/mac.h"
#include "common/memory.h"
#include "packet/space.h"

#define SEPARATORS " \t,;\"" /* a spreadsheet may quote its cells */
#define HEX_DIGITS "0123456789abcdefABCDEF"
#define QUOTED "'%.60s'"
enum { WORD_BYTES_MAX = 512 }; /* the kernel's limit for a key */

struct word {
    enum { WORD_BYTES, WORD_NUMBER, WORD_ADDRESS } kind;
    size_t length; /* of `bytes`; for a number, without its leading zeros */
    uint8_t bytes[WORD_BYTES_MAX];
    int family;
    struct prefix prefix;
};

static bool scan_number(const char *text, size_t length, uint64_t *number)
{
    bool is_hex = strncasecmp(text, "0x", 2) == 0;
    char *end;
    errno = 0;
    *number = strtoull(text, &end, is_hex ? 16 : 10);
    return isdigit((unsigned char)*text) && end == text + length && !errno;
}

static bool read_hex(const char *digits, struct word *word)
{
    size_t count = strspn(digits, HEX_DIGITS);
    word->length = count / 2;
    if (digits[count] || !count || count % 2 || word->length > WORD_BYTES_MAX)
        return fail("hex: takes pairs of digits, for 1 to %d bytes", WORD_BYTES_MAX);
    for (size_t i = 0; i < word->length; i++)
        word->bytes[i] = (uint8_t)strtoul((char[]){digits[2 * i], digits[2 * i + 1], 0}, NULL, 16);
    return true;
}

static bool read_address(const char *text, struct word *word)
{
    word->kind = WORD_ADDRESS;
    word->family = strchr(text, ':') ? 6 : 4;
    word->length = family_bits(word->family) / 8;
    AUTO_FREE char *whole = strchr(text, '/')
                                ? format_text("%s", text)
                                : format_text("%s/%u", text, family_bits(word->family));
    return prefix_parse(whole, word->family, &word->prefix);
}

static bool read_word(const char *text, struct word *word)
{
    size_t length = strlen(text), call = strlen("htons(");
    uint64_t number;
    word->kind = WORD_BYTES;
    if (strncasecmp(text, "hex:", strlen("hex:")) == 0)
        return read_hex(text + strlen("hex:"), word);
    bool is_port = strncasecmp(text, "htons(", call) == 0 && text[length - 1] == ')';
    if (is_port ? scan_number(text + call, length - call - 1, &number) && number <= UINT16_MAX
                : scan_number(text, length, &number)) {
        number = is_port ? htobe16((uint16_t)number) : number;
        word->kind = WORD_NUMBER;
        for (word->length = 0; number; number >>= 8)
            word->bytes[word->length++] = (uint8_t)number;
        return true;
    }
    word->length = ETH_ALEN;
    return (fnmatch("??:??:??:??:??:??", text, 0) == 0 && parse_mac(text, (void *)word->bytes)) ||
           read_address(text, word) ||
           fail(QUOTED " is no address, prefix, MAC address, number, htons(N) or hex:BYTES", text);
}

static bool put_address(struct word *word, bool with_length, bool folds)
{
    if (!with_length && word->prefix.length < family_bits(word->family))
        return fail("is a prefix, which only the key of an LPM trie can hold");
    struct prefix prefix = prefix_make(prefix_bits(&word->prefix), word->prefix.length);
    prefix = folds ? prefix_fold(&prefix, word->family) : prefix;
    uint32_t length = prefix.length;
    size_t start = with_length ? sizeof length : 0;
    memcpy(word->bytes, &length, start);
    memcpy(word->bytes + start, prefix.address, word->length);
    word->length += start;
    return true;
}

/* A number is little-endian, as on every CPU that we run on, so zeros after it widen it. */
static bool put_word(const char *text, const struct map_layout *layout, bool is_key, uint8_t *field)
{
    struct word word;
    if (!read_word(text, &word))
        return false;
    if (!layout)
        return true;
    size_t bytes = is_key ? layout->key_bytes : layout->value_bytes;
    bool with_length = is_key && layout->is_trie;
    if (word.kind == WORD_ADDRESS && !put_address(&word, with_length, layout->folds))
        return fail(QUOTED " %s", text, failure_message());
    if (word.kind == WORD_NUMBER && with_length)
        return fail(QUOTED " is a number, and the map's keys are prefixes", text);
    if (word.length > bytes || (word.length < bytes && word.kind != WORD_NUMBER))
        return fail(QUOTED " takes %zu bytes, and the map's %s have %zu", text, word.length,
                    is_key ? "keys" : "values", bytes);
    memset(mempcpy(field, word.bytes, word.length), 0, bytes - word.length);
    return true;
}

/* A semicolon that follows a word directly is a spreadsheet's separator. */
static void cut_comment(char *line)
{
    for (char *next = line; *next; next++)
        if (*next == '#' || (*next == ';' && (next == line || isblank((unsigned char)next[-1])))) {
            *next = '\0';
            return;
        }
}

static uint8_t *add_entry(struct attachment *entries, size_t *capacity, size_t bytes)
{
    if (entries->bytes + bytes > (size_t)MAP_FILE_MB_MAX << 20) {
        failure_set("the entries take more than %d MB", MAP_FILE_MB_MAX);
        return NULL;
    }
    if (entries->bytes + bytes > *capacity)
        entries->data = reallocate(entries->data, *capacity = 2 * *capacity + bytes, 1);
    entries->bytes += bytes;
    return (uint8_t *)entries->data + entries->bytes - bytes;
}

static bool read_line(char *line, uint32_t number, const struct map_layout *layout,
                      struct attachment *entries, size_t *capacity)
{
    cut_comment(line);
    char *rest;
    const char *key = strtok_r(line, SEPARATORS, &rest);
    if (!key)
        return true;
    const char *value = strtok_r(NULL, SEPARATORS, &rest) ?: "1";
    const char *more = strtok_r(NULL, SEPARATORS, &rest);
    if (more)
        return fail(QUOTED " follows a key and a value; a comment starts with #", more);
    if (!layout)
        return put_word(key, NULL, true, NULL) && put_word(value, NULL, false, NULL);
    uint8_t *entry =
        add_entry(entries, capacity, sizeof number + layout->key_bytes + layout->value_bytes);
    if (entry)
        entry = mempcpy(entry, &number, sizeof number);
    return entry && put_word(key, layout, true, entry) &&
           put_word(value, layout, false, entry + layout->key_bytes);
}

bool map_file_parse(char *text, const struct map_layout *layout, struct attachment *entries)
{
    size_t capacity = entries->bytes;
    for (uint32_t number = 1; text; number++)
        if (!read_line(strsep(&text, "\n"), number, layout, entries, &capacity))
            return fail_context("line %u", number);
    return true;
}
