/* Builds inputs for the reader, and checks what it makes of them. */
#ifndef TEST_SUPPORT_INPUT_FIXTURE_H
#define TEST_SUPPORT_INPUT_FIXTURE_H

#include "support/naming_fixture.h"
#include "support/reading.h"

/* Every span that the functions here return lives until the test ends. */
struct inputs {
    struct arena bytes;
    struct reading reading;
    struct span trace; /* a real recording */
};

int inputs_set_up(void **state);
int inputs_tear_down(void **state);

#define INPUT_TEST(test) cmocka_unit_test_setup_teardown(test, inputs_set_up, inputs_tear_down)

#define LITERAL(text) ((struct span){(const uint8_t *)(text), sizeof(text) - 1})
#define JOINED(inputs, ...) input_joined(inputs, (struct span[]){__VA_ARGS__, {NULL, 0}})

static inline struct span bytes_before(struct span bytes, size_t offset)
{
    return (struct span){bytes.data, offset};
}

struct span input_testdata(struct inputs *inputs, const char *name);
struct span input_joined(struct inputs *inputs, const struct span *parts);
struct span input_repeated(struct inputs *inputs, struct span part, size_t count);
struct span input_with_byte(struct inputs *inputs, struct span bytes, size_t offset, uint8_t byte);
struct span input_with_crlf(struct inputs *inputs, struct span bytes);
struct span input_gzip(struct inputs *inputs, struct span bytes);
struct span input_zstd(struct inputs *inputs, struct span bytes);

/* A packet, with its preamble, that has one length-delimited field. */
struct span input_packet(struct inputs *inputs, uint32_t field_number, struct span payload);

struct member {
    const char *name;
    struct span bytes;
};

/* `format` is "zip" or "pax". The last member has no name. */
struct span input_archive(struct inputs *inputs, const char *format, const struct member *members);

#define ARCHIVE(inputs, format, ...) \
    input_archive(inputs, format, (struct member[]){__VA_ARGS__, {.name = NULL}})

/* The end of the last packet of a clean trace that ends at or before `offset`. */
size_t packet_boundary(struct span trace, size_t offset);

/* `warning` is a part of what the reader must say, or NULL if it must say nothing. */
void assert_reads_as(struct inputs *inputs, struct span input, struct span packets,
                     const char *warning);
void assert_refused(struct inputs *inputs, struct span input, enum t2p_status status,
                    const char *message);

#endif
