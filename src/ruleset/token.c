#include "token.h"

#include <ctype.h>
#include <string.h>

#include "common/memory.h"

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || (character && strchr("_./:*$@+-", character));
}

struct token token_at(const char *text)
{
    for (;;) {
        text += strspn(text, " \t");
        if (*text == '#')
            text += strcspn(text, "\n");
        if (text[0] != '\\' || text[1] != '\n')
            break;
        text += 2;
    }
    const char *end = *text == '"' ? strchr(text + 1, '"') : NULL;
    if (end)
        return (struct token){text, (size_t)(end + 1 - text)};
    for (end = text; is_word_character(*end);)
        end++;
    return (struct token){text, end > text ? (size_t)(end - text) : *text != '\0'};
}

bool token_is(struct token token, const char *words)
{
    for (size_t size; (size = strcspn(words, " ")); words += size + (words[size] == ' '))
        if (size == token.size && strncmp(words, token.start, size) == 0)
            return true;
    return false;
}

bool token_is_word(struct token token)
{
    return is_word_character(*token.start);
}

bool token_is_string(struct token token)
{
    return token.size > 1 && *token.start == '"';
}

bool token_ends_statement(struct token token)
{
    return !token.size || token_is(token, "\n ; }");
}

struct token token_closing(struct token token)
{
    for (size_t depth = *token.start == '{'; depth && token.size;) {
        token = token_after(token);
        depth += *token.start == '{';
        depth -= *token.start == '}';
    }
    return token;
}

char *token_text(struct token token)
{
    int quotes = token_is_string(token);
    return format_text("%.*s", (int)token.size - 2 * quotes, token.start + quotes);
}

void rewriter_start(struct rewriter *rewriter, const char *text)
{
    rewriter->copied_to = text;
    rewriter->out = open_memstream(&rewriter->text, &rewriter->bytes);
}

FILE *rewriter_replace(struct rewriter *rewriter, const char *start, const char *end)
{
    fwrite(rewriter->copied_to, 1, (size_t)(start - rewriter->copied_to), rewriter->out);
    rewriter->copied_to = end;
    return rewriter->out;
}

char *rewriter_finish(struct rewriter *rewriter)
{
    fputs(rewriter->copied_to, rewriter->out);
    fclose(rewriter->out);
    return rewriter->text;
}
