#include "counters.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/memory.h"
#include "token.h"

/* A counter's start: the mark, the rule's index, what it counts, and room for the count. The kinds
 * have marks of their own, since nft lists iptables' rules too. */
#define COUNTER_MARK(kind) (UINT64_C(1) << (61 + (kind)))
enum { COUNT_BITS = 32, MEANING_BITS = 2, RULE_BYTES_SHOWN = 120 };
enum meaning { COUNTS_HITS = 1, COUNTS_DROPS = 2 };

#define VERDICTS \
    "accept drop reject jump goto return continue queue masquerade synproxy fwd comment"

struct writer {
    const struct ruleset *ruleset;
    struct rewriter rewriter;
    json_t *rules;
    FILE *tail;                   /* commands for the end of the text */
    size_t line;                  /* of the last rule */
    const char *at, *original_at; /* that line's start, in the text and in the ruleset's own */
};

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

/* Shows the user's own line, from before folding, or the rule alone where the line has more. */
static void add_rule(struct writer *writer, const char *start, const char *end, const char *shown)
{
    for (const char *next; (next = next_line(writer->at)) <= start && *next; writer->at = next) {
        writer->original_at = next_line(writer->original_at);
        writer->line++;
    }
    size_t line = writer->line, indent = strspn(writer->at, " \t");
    const char *file = ruleset_origin(writer->ruleset, &line);
    size_t original_size = strcspn(writer->original_at, "\n");
    if (strncmp(writer->at, writer->original_at, original_size) != 0 && indent < original_size) {
        start = writer->original_at + indent;
        end = writer->original_at + original_size;
    }
    int size = (int)MIN(MIN((size_t)(end - start), strcspn(start, "\n")), RULE_BYTES_SHOWN);
    AUTO_FREE char *rule = shown ? format_text("%s", shown) : format_text("%.*s", size, start);
    json_array_append_new(writer->rules, json_pack("{s:o, s:I, s:o, s:n, s:n}", "file",
                                                   json_text(file), "line", (json_int_t)line,
                                                   "rule", json_text(rule), "packets", "dropped"));
}

/* For the last rule that was added. */
static uint64_t counter_start(const struct writer *writer, int meaning)
{
    uint64_t index = json_array_size(writer->rules) - 1;
    return COUNTER_MARK(writer->ruleset->kind) | (index << MEANING_BITS | (uint64_t)meaning)
                                                     << COUNT_BITS;
}

static void write_counter(const struct writer *writer, FILE *out, int meaning)
{
    fprintf(out, " counter packets %" PRIu64 " bytes 0 ", counter_start(writer, meaning));
}

/* Nothing can follow a verdict map, so a rule before it looks the same keys up in a set. */
static void count_verdict_map(struct writer *writer, struct token first, struct token vmap,
                              int meaning)
{
    struct token open = token_after(vmap), close = token_closing(open);
    FILE *out = rewriter_replace(&writer->rewriter, first.start, first.start);
    const char *key = NULL, *colon = NULL;
    size_t keys = 0;
    for (struct token token = token_after(open); token.size && token.start <= close.start;
         token = token_after(token)) {
        const char *own = token_is_word(token) ? memrchr(token.start, ':', token.size) : NULL;
        key = key || token_is(token, "\n , }") ? key : token.start;
        colon = own ? own : colon;
        if (!token_is(token, ", }"))
            continue;
        if (key && colon && (meaning == COUNTS_HITS || token_is(token_at(colon + 1), "drop"))) {
            if (!keys++)
                fprintf(out, "%.*s{ ", (int)(vmap.start - first.start), first.start);
            fprintf(out, "%.*s, ", (int)(colon - key), key);
        }
        key = colon = NULL;
    }
    if (!keys)
        return;
    fputs("}", out);
    write_counter(writer, out, meaning);
    fputs("; ", out);
}

/* "snat", "dnat" and "redirect" are values too, as in "ct status dnat". */
static bool ends_matching(struct token before, struct token token)
{
    return token_is(token, VERDICTS " vmap") || (token_is(token, "snat dnat redirect") &&
                                                 !token_is(before, "status type = ! & | , eq ne"));
}

/* Returns the token that ends the statement. `last` becomes the one before it. */
static struct token skip_statement(struct token token, struct token *last)
{
    for (; !token_ends_statement(token); token = token_after(*last))
        *last = token_closing(token);
    return token;
}

static struct token count_rule(struct writer *writer, struct token first)
{
    struct token last = first, end = skip_statement(first, &last), verdict = first,
                 before = {"", 0};
    add_rule(writer, first.start, token_end(last), NULL);
    for (; verdict.start < end.start && !ends_matching(before, verdict);
         verdict = token_after(before))
        before = token_closing(verdict);
    if (!token_is(verdict, "vmap")) {
        const char *place = MIN(verdict.start, token_end(last));
        write_counter(writer, rewriter_replace(&writer->rewriter, place, place),
                      COUNTS_HITS | (token_is(verdict, "drop reject synproxy") ? COUNTS_DROPS : 0));
    } else if (token_is(token_after(verdict), "{")) {
        count_verdict_map(writer, first, verdict, COUNTS_HITS);
        count_verdict_map(writer, first, verdict, COUNTS_DROPS);
    }
    return end;
}

/* A base chain's policy gets a last rule, after any that later commands add. */
static struct token count_chain(struct writer *writer, const char *name, struct token open)
{
    struct token token = token_after(open), last;
    bool is_base = false, drops = false;
    size_t index = json_array_size(writer->rules);
    add_rule(writer, open.start, open.start, "policy");
    while (token.size && !token_is(token, "}")) {
        is_base |= token_is(token, "type");
        drops |= token_is(token, "policy") && token_is(token_after(token), "drop");
        if (token_ends_statement(token))
            token = token_after(token);
        else if (token_is(token, "type policy comment flags devices define redefine undefine"))
            token = skip_statement(token, &last);
        else
            token = count_rule(writer, token);
    }
    json_auto_t *policy = json_incref(json_array_get(writer->rules, index));
    json_array_set_new(writer->rules, index, json_null()); /* indices must not move */
    if (is_base) {
        json_object_set_new(policy, "rule", json_string(drops ? "policy drop" : "policy accept"));
        json_array_append(writer->rules, policy);
        fprintf(writer->tail, "add rule %s", name);
        write_counter(writer, writer->tail, COUNTS_HITS | (drops ? COUNTS_DROPS : 0));
        fputc('\n', writer->tail);
    }
    return token;
}

/* The commands at the top, where `table` is "", or those in a table's block. */
static struct token count_block(struct writer *writer, struct token token, const char *table)
{
    for (; token.size && !(*table && token_is(token, "}")); token = token_after(token)) {
        struct token noun = token_is(token, "add create insert") ? token_after(token) : token;
        struct token name = token_after(noun), open = name, last;
        while (token_is_word(open) && token_is(noun, "table chain"))
            open = token_after(open);
        bool opens = token_is(open, "{") && token_is(noun, *table ? "chain" : "table chain");
        AUTO_FREE char *path =
            format_text("%s %.*s", table, opens ? (int)(open.start - name.start) : 0, name.start);
        if (opens && token_is(noun, "table"))
            token = count_block(writer, token_after(open), path);
        else if (opens)
            token = count_chain(writer, path, open);
        else if (token_is(noun, "rule"))
            token = count_rule(writer, token);
        else
            token = skip_statement(token, &last);
        if (!opens && *table && token_is(token, "}"))
            break;
    }
    return token;
}

static void count_nft(struct writer *writer, const char *text)
{
    AUTO_FREE char *tail = NULL;
    size_t bytes;
    writer->tail = open_memstream(&tail, &bytes);
    fputs("flush ruleset; ", writer->rewriter.out);
    const char *end = count_block(writer, token_at(text), "").start;
    fclose(writer->tail);
    fputs(tail, rewriter_replace(&writer->rewriter, end, end));
}

/* "[PACKETS:BYTES] -A CHAIN ..." and ":CHAIN POLICY [PACKETS:BYTES]" */
static void count_iptables(struct writer *writer, const char *text)
{
    for (const char *line = text; *line; line = next_line(line)) {
        const char *end = line + strcspn(line, "\n");
        struct token first = token_at(line + (*line == '[' ? strcspn(line, " \n") : 0));
        struct token second = token_after(first);
        bool drops = false;
        if (token_is(first, "-A -I --append --insert")) {
            for (struct token token = second; token.start < end; token = token_after(token))
                drops |= token_is(token, "-j --jump") &&
                         token_is(token_after(token), "DROP REJECT SYNPROXY");
            add_rule(writer, first.start, end, NULL);
            fprintf(rewriter_replace(&writer->rewriter, line, first.start), "[%" PRIu64 ":0] ",
                    counter_start(writer, COUNTS_HITS | (drops ? COUNTS_DROPS : 0)));
        } else if (*line == ':' && token_is(second, "ACCEPT DROP")) {
            drops = token_is(second, "DROP");
            add_rule(writer, line, token_end(second), NULL);
            fprintf(rewriter_replace(&writer->rewriter, token_end(second), end), " [%" PRIu64 ":0]",
                    counter_start(writer, COUNTS_HITS | (drops ? COUNTS_DROPS : 0)));
        }
    }
}

char *ruleset_add_counters(const struct ruleset *ruleset, const char *text, json_t *rules)
{
    struct writer writer = {ruleset, .rules = rules, .line = 1, .at = text,
                            .original_at = ruleset->text};
    rewriter_start(&writer.rewriter, text);
    if (ruleset->kind == RULESET_NFT)
        count_nft(&writer, text);
    else
        count_iptables(&writer, text);
    return rewriter_finish(&writer.rewriter);
}

void ruleset_read_counters(enum ruleset_kind kind, const char *listing, json_t *rules)
{
    while (*(listing += strcspn(listing, "0123456789"))) {
        uint64_t number = strtoull(listing, (char **)&listing, 10) ^ COUNTER_MARK(kind);
        json_t *rule = json_array_get(rules, number >> (COUNT_BITS + MEANING_BITS));
        if (!json_is_object(rule))
            continue;
        if (number >> COUNT_BITS & COUNTS_HITS)
            json_add_count(rule, "packets", (uint32_t)number);
        json_add_count(rule, "dropped", number >> COUNT_BITS & COUNTS_DROPS ? (uint32_t)number : 0);
    }
    for (size_t i = json_array_size(rules); i-- > 0;)
        if (!json_is_object(json_array_get(rules, i)))
            json_array_remove(rules, i);
}
