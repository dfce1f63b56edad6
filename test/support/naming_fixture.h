/* A frame table, options and a scratch folder, for tests of the sources of names. */
#ifndef TEST_SUPPORT_NAMING_FIXTURE_H
#define TEST_SUPPORT_NAMING_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "symbols/naming.h"

#undef fail /* cmocka has its own */
#include <cmocka.h>

struct naming {
    struct frame_table table;
    struct t2p_options options;
    struct warnings warnings;
    struct error error;
    const char *folder;
    struct arena text;
};

int naming_set_up(void **state);
int naming_tear_down(void **state);

#define NAMING_TEST(test) cmocka_unit_test_setup_teardown(test, naming_set_up, naming_tear_down)

/* The path of a file in the scratch folder. */
const char *naming_path(struct naming *naming, const char *name);

/* Runs a shell command, which must succeed, in the scratch folder, with $testdata set. Returns its
 * output. */
char *naming_run(struct naming *naming, const char *format, ...) PRINTF_LIKE(2, 3);

/* These return the path of the file, which is in the scratch folder. */
const char *naming_write_bytes(struct naming *naming, const char *name, struct span bytes);
const char *naming_write(struct naming *naming, const char *name, const char *text);

/* These return the index of what they add. A `line` of 0 is none. */
uint32_t naming_add_mapping(struct naming *naming, const char *path, const char *build_id);
uint32_t naming_add_frame(struct naming *naming, uint32_t mapping, uint64_t rel_pc,
                          const char *name, uint32_t line);

bool naming_symbolize(struct naming *naming);

/* "inner file:1 < outer file:2" for a frame with lines, else its best name. */
const char *naming_shown(struct naming *naming, uint32_t frame);

void assert_mentions(const char *text, const char *part);

#endif
