/* Allocation that ends the program when memory runs out, and clean-up at the end of a scope. */
#pragma once

#include <stddef.h>
#include <stdio.h>

#include "fail.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define HUGE_PAGE_BYTES ((size_t)2 << 20)

#define AUTO(function) __attribute__((cleanup(function)))
#define AUTO_FREE AUTO(free_indirect)   /* for a pointer from malloc() */
#define AUTO_CLOSE AUTO(close_indirect) /* for a descriptor, or -1 */
#define AUTO_FCLOSE AUTO(fclose_indirect)

/* Zeroed memory for `count` items. */
void *allocate(size_t count, size_t item_bytes) __attribute__((returns_nonnull));
void *reallocate(void *items, size_t count, size_t item_bytes) __attribute__((returns_nonnull));
/* Memory that is not zeroed, on huge pages if it fills one: for tables read at random. */
void *allocate_huge(size_t bytes) __attribute__((returns_nonnull));
/* A new string, which the caller frees. */
char *format_text(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

void free_indirect(void *pointer);
void close_indirect(const int *descriptor);
void fclose_indirect(FILE **file);
