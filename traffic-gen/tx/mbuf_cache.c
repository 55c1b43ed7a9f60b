#include "mbuf_cache.h"

#include <string.h>
#include <sys/param.h>

uint32_t stock_places(uint32_t packets)
{
    return packets <= STOCK_PLACES_MAX ? roundup(BATCH, packets) : 0;
}

void stock_fill(struct stock *stock, uint32_t places, size_t label_at, void *const *buffers)
{
    *stock = (struct stock){.places = places, .label_at = label_at, .spare_count = places};
    memcpy(stock->spares, buffers, places * sizeof *buffers);
}

size_t stock_empty(struct stock *stock, void *buffers[STOCK_PLACES_MAX])
{
    size_t count = stock->spare_count;
    memcpy(buffers, stock->spares, count * sizeof *buffers);
    for (uint32_t place = 0; place < stock->places; place++)
        if (stock->labelled[place])
            buffers[count++] = stock->labelled[place];
    *stock = (struct stock){0};
    return count;
}

static void take_in(struct stock *restrict stock, void *const *buffers, size_t count)
{
    const size_t label_at = stock->label_at;
    const uint32_t places = stock->places;
    for (size_t i = 0; i < count; i++) {
        uint32_t label;
        memcpy(&label, (const char *)buffers[i] + label_at, sizeof label);
        if (label < places && !stock->labelled[label])
            stock->labelled[label] = buffers[i];
        else
            stock->spares[stock->spare_count++] = buffers[i];
    }
}

/* There is a spare for each empty place, since the stock has no fewer buffers than places. */
size_t stock_trade(struct stock *stock, uint32_t first, void **buffers, size_t count,
                   uint32_t *lacking)
{
    take_in(stock, buffers, count);
    const uint32_t places = stock->places;
    size_t lacking_count = 0;
    for (uint32_t i = 0, place = first % places; i < count; i++) {
        void *buffer = stock->labelled[place];
        stock->labelled[place] = NULL;
        if (!buffer) {
            buffer = stock->spares[--stock->spare_count];
            memcpy((char *)buffer + stock->label_at, &place, sizeof place);
            lacking[lacking_count++] = i;
        }
        buffers[i] = buffer;
        place = place + 1 == places || first + i == UINT32_MAX ? 0 : place + 1;
    }
    return lacking_count;
}
