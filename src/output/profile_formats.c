#include "output/profile_formats.h"

#include "output/folded.h"

static bool write_pprof(const struct profile_output *output, struct error *error)
{
    return pprof_write(output->pprof, output->profile, !(output->flags & T2P_NO_GZIP), output->sink,
                       output->workers, error);
}

static bool write_folded(const struct profile_output *output, struct error *error)
{
    return folded_write(output->profile, output->sink, error);
}

const struct profile_format profile_formats[PROFILE_FORMAT_COUNT] = {
    {"pprof", 0, "pb.gz", "pb", false, write_pprof},
    {"folded", T2P_FOLDED, "folded", "folded", true, write_folded},
};

const struct profile_format *profile_format_of(uint32_t flags)
{
    const struct profile_format *format = &profile_formats[PROFILE_FORMAT_COUNT - 1];
    while (format > profile_formats && !(flags & format->flag))
        format--;
    return format;
}

const char *profile_format_ending(uint32_t flags)
{
    const struct profile_format *format = profile_format_of(flags);
    return flags & T2P_NO_GZIP ? format->uncompressed_ending : format->ending;
}

bool profile_write(const struct profile_output *output, struct error *error)
{
    return profile_format_of(output->flags)->write(output, error);
}
