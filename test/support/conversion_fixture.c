#include "support/conversion_fixture.h"

int conversion_collect(void *buffer, const void *data, size_t size)
{
    buffer_append(buffer, data, size);
    return ((struct buffer *)buffer)->failed ? -1 : 0;
}

enum t2p_status conversion_load(struct t2p_converter *converter, struct span trace)
{
    return t2p_converter_load(converter, byte_source_read, &(struct byte_source){.left = trace});
}

enum t2p_status conversion_append(struct t2p_converter *converter, struct buffer *out)
{
    for (size_t i = 0; t2p_converter_warning(converter, i); i++)
        buffer_printf(out, "%s\n", t2p_converter_warning(converter, i));
    enum t2p_status status = T2P_OK;
    for (size_t i = 0; status == T2P_OK && i < t2p_converter_profile_count(converter); i++) {
        buffer_printf(out, "%s\n", t2p_converter_profile(converter, i)->file_name);
        status = t2p_converter_write(converter, i, conversion_collect, out);
    }
    return status;
}

enum t2p_status conversion_run(struct span trace, const struct t2p_options *options,
                               struct buffer *out)
{
    struct t2p_converter *converter = t2p_converter_create(options);
    enum t2p_status status = converter ? conversion_load(converter, trace) : T2P_ERROR_NO_MEMORY;
    if (status == T2P_OK)
        status = conversion_append(converter, out);
    t2p_converter_destroy(converter);
    return status;
}
