#include "addresses.h"

#include "common/fail.h"

json_t *address_pair_pack(const struct prefix *sources, int family,
                          const struct sampler_options *options)
{
    char text[PREFIX_TEXT_BYTES];
    return json_pack("{s:s, s:I, s:b, s:f}", "sources", prefix_format(sources, family, text),
                     "seed", (json_int_t)options->seed, "zipf", options->zipf, "hits",
                     options->hits);
}

bool address_pair_unpack(struct address_pair *pair, const json_t *packed,
                         const struct prefix_set *destinations, const struct space *space)
{
    const char *text;
    json_int_t seed;
    int zipf;
    double hits;
    struct prefix sources;
    if (!unpack(packed, "{s:s, s:I, s:b, s:F}", "sources", &text, "seed", &seed, "zipf", &zipf,
                "hits", &hits) ||
        !prefix_parse(text, space->family, &sources))
        return false;
    if (destinations->family != space->family)
        return fail("no IPv%d destinations are loaded", space->family);
    prefix_set_free(&pair->sources);
    pair->sources = prefix_set_make(space->family, &sources, 1, 0);
    sampler_init(&pair->source, &pair->sources, space,
                 &(struct sampler_options){.seed = ~(uint64_t)seed});
    sampler_init(&pair->destination, destinations, space,
                 &(struct sampler_options){(uint64_t)seed, zipf, hits});
    return true;
}

bool prefix_set_unpack(const struct message *request, struct prefix_set *set)
{
    int family;
    unsigned unrouted;
    size_t count = request->attachment.bytes / sizeof(struct prefix);
    if (!unpack(request->body, "{s:i, s:i}", "family", &family, "unrouted", &unrouted))
        return false;
    if (unrouted >= count)
        return fail("there is no prefix to draw addresses from");
    prefix_set_free(set);
    *set = prefix_set_make(family, request->attachment.data, count, unrouted);
    return true;
}
