/* All the way from an input of any format to its profiles, through the public header. */
#ifndef TEST_FUZZ_CONVERSION_FUZZING_H
#define TEST_FUZZ_CONVERSION_FUZZING_H

#include <stdlib.h>
#include <unistr.h>

#include "base/array.h"
#include "support/reading.h"
#include "trace_to_text.h"

static void require_text(const char *text)
{
    if (u8_check((const uint8_t *)text, strlen(text)))
        abort();
}

/* Whatever the trace holds, a failure is the input's fault and says so. */
static void require_explained(const struct t2p_converter *converter, enum t2p_status status)
{
    const char *message = t2p_converter_error(converter);
    require_text(message);
    bool blames_input = status == T2P_ERROR_BAD_INPUT || status == T2P_ERROR_LIMIT ||
                        status == T2P_ERROR_NO_PROFILE;
    if (status != T2P_OK && (!blames_input || message[0] == '\0'))
        abort();
}

static int keep_bytes(void *context, const void *data, size_t size)
{
    buffer_append(context, data, size);
    return 0;
}

static void write_profiles(struct t2p_converter *converter)
{
    for (size_t i = 0; i < t2p_converter_profile_count(converter); i++) {
        const struct t2p_profile *profile = t2p_converter_profile(converter, i);
        require_text(profile->process);
        require_text(profile->heap);
        require_text(profile->file_name);
        if (strchr(profile->file_name, '/') || profile->file_name[0] == '.')
            abort();
        struct buffer bytes = {0};
        require_explained(converter, t2p_converter_write(converter, i, keep_bytes, &bytes));
        buffer_free(&bytes);
    }
}

static int fuzz_conversion(const uint8_t *data, size_t size)
{
    /* The size picks the options, so that every input is also a trace that the command reads. */
    static const uint32_t flags[] = {
        T2P_NO_GZIP,
        T2P_NO_GZIP | T2P_GO_SAMPLE_NAMES | T2P_THREAD_LABELS,
        T2P_NO_GZIP | T2P_PER_INTERVAL | T2P_NO_ANNOTATIONS,
        T2P_FOLDED,
        T2P_MERGE,
    };
    struct t2p_options options = {
        .struct_size = sizeof options,
        .flags = flags[size % COUNT_OF(flags)],
        .jobs = 1,
    };
    struct t2p_converter *converter = t2p_converter_create(&options);
    struct byte_source source = {.left = {data, size}};
    require_explained(converter, t2p_converter_load(converter, byte_source_read, &source));
    write_profiles(converter);
    const char *warning;
    for (size_t i = 0; (warning = t2p_converter_warning(converter, i)); i++)
        require_text(warning);
    t2p_converter_destroy(converter);
    return 0;
}

#endif
