#include "mbuf_cache.h"

#include <string.h>
#include <sys/param.h>

uint32_t mbuf_cache_slots(uint32_t packets)
{
    return packets <= MBUF_CACHE_SLOTS_MAX ? roundup(BATCH, packets) : 0;
}

void mbuf_cache_fill(struct mbuf_cache *cache, uint32_t slots, size_t tag_at, void *const *buffers)
{
    *cache = (struct mbuf_cache){.slots = slots, .tag_at = tag_at, .spare_count = slots};
    memcpy(cache->spares, buffers, slots * sizeof *buffers);
}

size_t mbuf_cache_flush(struct mbuf_cache *cache, void *buffers[MBUF_CACHE_SLOTS_MAX])
{
    size_t count = cache->spare_count;
    memcpy(buffers, cache->spares, count * sizeof *buffers);
    for (uint32_t slot = 0; slot < cache->slots; slot++)
        if (cache->tagged[slot])
            buffers[count++] = cache->tagged[slot];
    *cache = (struct mbuf_cache){0};
    return count;
}

static void take_in(struct mbuf_cache *restrict cache, void *const *buffers, size_t count)
{
    const size_t tag_at = cache->tag_at;
    const uint32_t slots = cache->slots;
    for (size_t i = 0; i < count; i++) {
        uint32_t tag;
        memcpy(&tag, (const char *)buffers[i] + tag_at, sizeof tag);
        if (tag < slots && !cache->tagged[tag])
            cache->tagged[tag] = buffers[i];
        else
            cache->spares[cache->spare_count++] = buffers[i];
    }
}

/* There is a spare for each empty slot, since the cache has no fewer buffers than slots. */
size_t mbuf_cache_exchange(struct mbuf_cache *cache, uint32_t first, void **buffers, size_t count,
                           uint32_t *misses)
{
    take_in(cache, buffers, count);
    const uint32_t slots = cache->slots;
    size_t miss_count = 0;
    for (uint32_t i = 0, slot = first % slots; i < count; i++) {
        void *buffer = cache->tagged[slot];
        cache->tagged[slot] = NULL;
        if (!buffer) {
            buffer = cache->spares[--cache->spare_count];
            memcpy((char *)buffer + cache->tag_at, &slot, sizeof slot);
            misses[miss_count++] = i;
        }
        buffers[i] = buffer;
        slot = slot + 1 == slots || first + i == UINT32_MAX ? 0 : slot + 1;
    }
    return miss_count;
}
