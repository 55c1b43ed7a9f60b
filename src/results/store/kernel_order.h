/* Puts kernels in the order of their versions, whatever they were called and however planned. */
#pragma once

#include "result.h"

/* Cells of one plan that differ only in `kernel` trade places. Each keeps its baseline. */
void cells_order_kernels(struct result *cells, size_t count);
