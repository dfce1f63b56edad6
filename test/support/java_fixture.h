/* Java heaps for tests: random graphs as Perfetto's packets, and a loaded heap of any input. */
#ifndef TEST_SUPPORT_JAVA_FIXTURE_H
#define TEST_SUPPORT_JAVA_FIXTURE_H

#include "lib/converter.h"
#include "profile/java_heap.h"

/* Appends a trace with a graph of every shape that ART writes: fields that the type lists and that
 * the object lists, arrays, class objects, soft and weak references, and native memory. */
void java_fixture_append_trace(struct buffer *out, uint64_t seed, uint32_t object_count);

struct loaded_heap {
    struct t2p_converter *converter;
    struct java_heap heap; /* the last dump's, if `ok` */
    bool ok;
};

/* It needs no cmocka, so the fuzzers use it too. */
void loaded_heap_read(struct loaded_heap *loaded, struct span input);
void loaded_heap_free(struct loaded_heap *loaded);

/* Appends, in an order that depends on no object's number, all that the heap can be asked: each
 * class's sizes, and how many of its instances are held how strongly and from how far. */
bool java_fixture_describe(struct buffer *out, struct java_heap *heap);

/* Appends the heap as HPROF. */
bool java_fixture_write_hprof(struct buffer *out, const struct java_heap *heap,
                              struct error *error);

#endif
