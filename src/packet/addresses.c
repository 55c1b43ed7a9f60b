#include "addresses.h"

#include "common/fail.h"

json_t *address_pair_pack(const struct prefix *sources, int family,
                          const struct sampler_options *options)
{
    char text[PREFIX_TEXT_BYTES];
    return json_pack("{s:s*, s:I, s:b, s:f}", "sources",
                     sources ? prefix_format(sources, family, text) : NULL, "seed",
                     (json_int_t)options->seed, "zipf", options->zipf, "hits", options->hits);
}

bool address_pair_unpack(struct address_pair *pair, const json_t *packed,
                         const struct address_sets *sets, const struct space *space)
{
    const char *text = NULL;
    json_int_t seed;
    int zipf;
    double hits;
    struct prefix sources;
    if (!unpack(packed, "{s?s, s:I, s:b, s:F}", "sources", &text, "seed", &seed, "zipf", &zipf,
                "hits", &hits) ||
        (text && !prefix_parse(text, space->family, &sources)))
        return false;
    if (sets->destinations.family != space->family ||
        (!text && sets->sources.family != space->family))
        return fail("no IPv%d addresses are loaded", space->family);
    prefix_set_free(&pair->sources);
    if (text)
        pair->sources = prefix_set_make(space->family, &sources, 1, 0);
    sampler_init(&pair->source, text ? &pair->sources : &sets->sources, space,
                 &(struct sampler_options){.seed = ~(uint64_t)seed});
    sampler_init(&pair->destination, &sets->destinations, space,
                 &(struct sampler_options){(uint64_t)seed, zipf, hits});
    return true;
}

bool address_sets_load(struct address_sets *sets, const struct message *request)
{
    bool sources = json_is_true(json_object_get(request->body, "sources"));
    struct prefix_set *set = sources ? &sets->sources : &sets->destinations;
    int family;
    unsigned unrouted;
    size_t count = request->attachment.bytes / sizeof(struct prefix);
    if (!unpack(request->body, "{s:i, s:i}", "family", &family, "unrouted", &unrouted))
        return false;
    if (unrouted >= count)
        return fail("there is no prefix to draw addresses from");
    prefix_set_free(set);
    if (count - unrouted >= LARGE_SET_PREFIXES)
        prefixes_shuffle(request->attachment.data, count - unrouted, 0);
    *set = prefix_set_make(family, request->attachment.data, count, unrouted);
    return true;
}

void address_sets_free(struct address_sets *sets)
{
    prefix_set_free(&sets->sources);
    prefix_set_free(&sets->destinations);
}
