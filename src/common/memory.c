#include "memory.h"

#include <err.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

static void *checked(void *memory)
{
    if (!memory)
        errx(EXIT_FAILURE, "out of memory");
    return memory;
}

void *allocate(size_t count, size_t item_bytes)
{
    return checked(calloc(count ? count : 1, item_bytes));
}

void *reallocate(void *items, size_t count, size_t item_bytes)
{
    return checked(reallocarray(items, count ? count : 1, item_bytes));
}

void *allocate_huge(size_t bytes)
{
    if (bytes < HUGE_PAGE_BYTES / 2)
        return checked(aligned_alloc(64, roundup(bytes + 1, 64)));
    bytes = roundup(bytes, HUGE_PAGE_BYTES);
    void *memory = checked(aligned_alloc(HUGE_PAGE_BYTES, bytes));
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

char *format_text(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

void free_indirect(void *pointer)
{
    free(*(void **)pointer);
}

void close_indirect(const int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
}

void fclose_indirect(FILE **file)
{
    if (*file)
        fclose(*file);
}
