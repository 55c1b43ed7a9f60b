#include "note.h"

#include "common/memory.h"

void note_count(char **note, const char *words, size_t count)
{
    if (!count)
        return;
    AUTO_FREE char *before = *note;
    *note = format_text("%s%s%s: %zu", before ?: "", before ? "; " : "", words, count);
}
