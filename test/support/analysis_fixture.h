/* Reads a made trace as far as the analyses need it. */
#ifndef TEST_SUPPORT_ANALYSIS_FIXTURE_H
#define TEST_SUPPORT_ANALYSIS_FIXTURE_H

#include "analysis/sites.h"
#include "lib/converter.h"
#include "support/made_trace.h"
#include "support/reading.h"

struct analysis {
    struct t2p_converter *converter;
    skip_patterns skips;
    struct sites sites;
    struct buffer text;
};

/* `skip` is a pattern, or NULL. */
void analysis_begin(struct analysis *analysis, const char *skip);
void analysis_end(struct analysis *analysis);

/* The last of the trace's profiles, which the caller frees. */
struct profile analysis_last_profile(struct analysis *analysis);

/* Valid until the next call. */
const char *analysis_site_text(struct analysis *analysis, uint32_t site);

#endif
