#include "fold.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>

#include "common/json.h"
#include "common/memory.h"
#include "packet/space.h"
#include "token.h"

enum { WORD_BYTES_MAX = 2 * PREFIX_TEXT_BYTES + 16 };

struct folder {
    struct folding *folding;
    /* The ruleset has real addresses. Its 240.0.0.0/4 and its range for benchmarks are then bogons
     * and not the lab, and its netmasks go with real addresses. */
    bool is_real;
    bool has_real_address; /* so far */
};

/* Reads an address or a prefix from the start of `text`. Returns its size, or 0. */
static size_t scan_prefix(const char *text, int *family, struct prefix *prefix)
{
    static const char *const characters[] = {"0123456789.", "0123456789abcdefABCDEF:."};
    char address[INET6_ADDRSTRLEN];
    for (*family = 4; *family <= 6; *family += 2) {
        size_t size = strspn(text, characters[*family == 6]);
        if (*family == 6 && size > 2 && text[size - 1] == ':' && text[size - 2] != ':')
            size--; /* a map's colon */
        *prefix = (struct prefix){.length = (uint8_t)family_bits(*family)};
        snprintf(address, sizeof address, "%.*s", (int)size, text);
        if (size >= sizeof address ||
            inet_pton(socket_family(*family), address, prefix->address) != 1)
            continue;
        char *end = (char *)text + size;
        if (*end == '/' && isdigit((unsigned char)end[1])) {
            unsigned long length = strtoul(end + 1, &end, 10);
            if (length > prefix->length)
                return 0;
            prefix->length = (uint8_t)length;
        }
        return !*end || *end == '-' || *end == ':' ? (size_t)(end - text) : 0;
    }
    return 0;
}

/* IPv6 outside 2000::/3 is link-local, multicast or private: no traffic is drawn from there, and
 * neighbor discovery needs it as it is. */
static bool needs_folding(const struct folder *folder, const struct prefix *prefix, int family,
                          bool is_mask)
{
    struct prefix lab = space_make(family, true).range, all = space_make(family, false).range;
    if (!prefix->length || !prefix_contains(&all, prefix))
        return false;
    return !prefix_contains(&lab, prefix) ||
           (folder->is_real && (is_mask || prefix->length == lab.length));
}

/* The tester's own address lies in the range for benchmarks, and stands for a valid one. So that
 * range, as a bogon, shrinks to a part of the ingress link that has no host. */
static struct prefix fold_prefix(struct folder *folder, struct prefix prefix, int family)
{
    struct prefix links = space_make(family, false).links;
    bool is_links = memcmp(&prefix, &links, sizeof links) == 0;
    folder->has_real_address |= !is_links;
    if (is_links && folder->is_real)
        prefix = prefix_make(prefix_bits(&links) | (address_bits)1 << (126 - links.length),
                             links.length + 2U);
    return prefix_fold(&prefix, family);
}

/* Appends the address at `*text` to `out`, folded if need be, and moves past it. */
static bool fold_address(struct folder *folder, const char **text, bool is_mask, char *out)
{
    int family;
    struct prefix prefix;
    size_t size = scan_prefix(*text, &family, &prefix);
    bool folds = size && needs_folding(folder, &prefix, family, is_mask);
    if (folds) {
        prefix = fold_prefix(folder, prefix, family);
        prefix_format(&prefix, family, out);
        if (prefix.length == family_bits(family))
            out[strcspn(out, "/")] = '\0';
        folder->folding->folded++;
    } else {
        *(char *)mempcpy(out, *text, size) = '\0';
    }
    *text += size;
    return folds;
}

/* A word is ADDRESS or FIRST-LAST, perhaps with a port after it. Returns NULL if it stays. */
static char *fold_word(struct folder *folder, struct token token, bool is_mask)
{
    char word[WORD_BYTES_MAX], first[WORD_BYTES_MAX], last[WORD_BYTES_MAX] = "";
    if (token.size >= sizeof word ||
        !(isxdigit((unsigned char)*token.start) || *token.start == ':'))
        return NULL;
    *(char *)mempcpy(word, token.start, token.size) = '\0';
    const char *rest = word;
    bool folds = fold_address(folder, &rest, is_mask, first);
    const char *after_dash = rest + 1;
    if (*first && *rest == '-')
        folds |= fold_address(folder, &after_dash, false, last);
    if (!folds)
        return NULL;
    bool is_range = *last && strcmp(first, last) != 0; /* nft refuses a range of one */
    return format_text("%s%s%s%s", first, is_range ? "-" : "", is_range ? last : "",
                       *last ? after_dash : rest);
}

static struct token after_newlines(struct token token)
{
    do
        token = token_after(token);
    while (token_is(token, "\n"));
    return token;
}

static char *fold_text(struct folder *folder, const char *text)
{
    struct rewriter rewriter;
    rewriter_start(&rewriter, text);
    json_auto_t *listed = json_object();
    struct token before = {"", 0};
    *folder->folding = (struct folding){0};
    for (struct token token = token_at(text); token.size;
         before = token, token = after_newlines(token)) {
        if (token_is(token, "{ }"))
            json_object_clear(listed);
        AUTO_FREE char *word = fold_word(folder, token, token_is(before, "& and"));
        if (!word)
            continue;
        struct token next = after_newlines(token);
        bool is_element = token_is(before, "{ ,") && token_is(next, ", }");
        bool repeats = is_element && json_object_get(listed, word);
        if (is_element)
            json_object_set_new(listed, word, json_true());
        fputs(repeats ? "" : word, rewriter_replace(&rewriter, token.start, token_end(token)));
        if (repeats && token_is(next, ","))
            rewriter_replace(&rewriter, next.start, token_end(next));
        folder->folding->merged += repeats;
    }
    return rewriter_finish(&rewriter);
}

char *ruleset_fold(const char *text, struct folding *folding)
{
    struct folder folder = {.folding = folding};
    char *folded = fold_text(&folder, text);
    if (!folder.has_real_address)
        return folded;
    free(folded);
    folder.is_real = true;
    return fold_text(&folder, text);
}
