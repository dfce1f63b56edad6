/* Whole conversions through the public header. Nothing here asserts, so any thread can use it. */
#ifndef TEST_SUPPORT_CONVERSION_FIXTURE_H
#define TEST_SUPPORT_CONVERSION_FIXTURE_H

#include "support/input_fixture.h"

#define OPTIONS(...) (&(struct t2p_options){.struct_size = sizeof(struct t2p_options), __VA_ARGS__})

/* A t2p_write_fn that appends to a struct buffer. */
int conversion_collect(void *buffer, const void *data, size_t size);

enum t2p_status conversion_load(struct t2p_converter *converter, struct span trace);

/* Appends the warnings, then the name and the bytes of each profile. */
enum t2p_status conversion_append(struct t2p_converter *converter, struct buffer *out);

/* Creates a converter, loads, appends and destroys it. */
enum t2p_status conversion_run(struct span trace, const struct t2p_options *options,
                               struct buffer *out);

#endif
