#include "support/analysis_fixture.h"

void analysis_begin(struct analysis *analysis, const char *skip)
{
    *analysis = (struct analysis){.converter = t2p_converter_create(NULL)};
    struct t2p_converter *converter = analysis->converter;
    struct byte_source source = {.left = made_trace()};
    assert_int_equal(t2p_converter_load(converter, byte_source_read, &source), T2P_OK);
    assert_true(!skip || skip_patterns_add(&analysis->skips, skip, &converter->error));
    assert_true(sites_init(&analysis->sites, &converter->trace, &analysis->skips));
}

void analysis_end(struct analysis *analysis)
{
    sites_free(&analysis->sites);
    skip_patterns_free(&analysis->skips);
    t2p_converter_destroy(analysis->converter);
    buffer_free(&analysis->text);
}

struct profile analysis_last_profile(struct analysis *analysis)
{
    struct t2p_converter *converter = analysis->converter;
    const struct selection *selection = &converter->selection;
    struct profile profile = {0};
    assert_true(builder_build(&converter->builder,
                              &selection->choices.items[selection->choices.count - 1], &profile,
                              &converter->error));
    return profile;
}

const char *analysis_site_text(struct analysis *analysis, uint32_t site)
{
    struct site_names names = sites_names(&analysis->sites, site);
    analysis->text.size = 0;
    site_append(&analysis->text, &names);
    return buffer_text(&analysis->text);
}
