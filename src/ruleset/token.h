/* The words of nftables' language and of iptables-save's, as far as fwdlab needs to know them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* A word, a string with its quotes, or one other character, such as a newline. It is empty at the
 * end of the text. */
struct token {
    const char *start;
    size_t size;
};

#define TOKEN_SHOWN(token) (int)(token).size, (token).start

/* The first token at or after `text`, past blanks, comments and escaped newlines. */
struct token token_at(const char *text);

static inline const char *token_end(struct token token)
{
    return token.start + token.size;
}

static inline struct token token_after(struct token token)
{
    return token_at(token_end(token));
}

/* Whether it is one of `words`, which spaces part. */
bool token_is(struct token token, const char *words);
bool token_is_word(struct token token);
bool token_is_string(struct token token);
/* Whether it is a newline, ';', '}' or the end. */
bool token_ends_statement(struct token token);
/* The '}' that closes a '{', or the end; any other token itself. */
struct token token_closing(struct token token);
/* Without quotes. The caller frees it. */
char *token_text(struct token token);

/* Copies a text while parts of it are replaced, in order. */
struct rewriter {
    const char *copied_to;
    FILE *out;
    char *text;
    size_t bytes;
};

void rewriter_start(struct rewriter *rewriter, const char *text);
/* Copies up to `start` and leaves out the rest up to `end`. Returns where to write in its place. */
FILE *rewriter_replace(struct rewriter *rewriter, const char *start, const char *end);
/* The new text, which the caller frees. */
char *rewriter_finish(struct rewriter *rewriter);
