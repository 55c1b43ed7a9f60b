/* Keeps bytes until the program ends, in bounded memory: the first 32 MB of all spools on the heap,
 * and the rest in mapped files that have no name, whose pages the kernel can drop. */
#pragma once

#include <stdio.h>

#include "common/channel.h"

/* Empty when all zeros. */
struct spool {
    char *heap;
    size_t bytes, capacity;
    FILE *file;
};

bool spool_write(struct spool *spool, const void *data, size_t bytes);
/* Gives what was written, for good and not to be changed. */
bool spool_keep(struct spool *spool, struct attachment *kept);
/* Frees what has not been kept. */
void spool_free(struct spool *spool);

/* The same for a block from malloc(), which `kept` holds before and loses. */
bool spool_adopt(struct attachment *kept);
