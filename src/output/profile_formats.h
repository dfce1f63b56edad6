/* The formats that a profile can be written in. Each is a file here and a row in profile_formats.c.
 */
#ifndef OUTPUT_PROFILE_FORMATS_H
#define OUTPUT_PROFILE_FORMATS_H

#include "output/pprof.h"

/* One profile on its way out. */
struct profile_output {
    const struct profile *profile;
    uint32_t flags; /* t2p_flag bits */
    const struct sink *sink;
    struct workers *workers;
    struct pprof_writer *pprof; /* memory that is kept from one profile to the next */
};

struct profile_format {
    const char *name; /* the value of --format */
    uint32_t flag;    /* the t2p_flag that asks for it; 0 for the default */
    const char *ending;
    const char *uncompressed_ending;
    bool is_text;
    bool (*write)(const struct profile_output *output, struct error *error);
};

enum {
    PROFILE_FORMAT_COUNT = 2
};

/* The default comes first. */
extern const struct profile_format profile_formats[PROFILE_FORMAT_COUNT];

const struct profile_format *profile_format_of(uint32_t flags);

/* Of a file's name, without the dot. */
const char *profile_format_ending(uint32_t flags);

bool profile_write(const struct profile_output *output, struct error *error);

#endif
