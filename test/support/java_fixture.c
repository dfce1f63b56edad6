#include "support/java_fixture.h"

#include <inttypes.h>

#include "analysis/retention.h"
#include "base/wire.h"
#include "output/hprof.h"
#include "support/reading.h"
#include "trace.pb.h"

enum {
    REFERENT = 1,
    NEXT,
    THUNK,
    REGISTRY,
    LEFT,
    RIGHT,
    STATIC,
    FIELD_END
};

static const char *const field_names[FIELD_END] = {
    [REFERENT] = "java.lang.Object java.lang.ref.Reference.referent",
    [NEXT] = "sun.misc.Cleaner.next",
    [THUNK] = "sun.misc.Cleaner.thunk",
    [REGISTRY] = "libcore.util.NativeAllocationRegistry$CleanerThunk.this$0",
    [LEFT] = "a.Base.left",
    [RIGHT] = "a.Pair.right",
    [STATIC] = "a.Pair.all",
};

enum {
    ANY_COUNT = 99
};

static const struct made_type {
    const char *name;
    unsigned kind, superclass, fields[2], reference_count;
    bool lists_fields;
} types[] = {
    {NULL},
    {"java.lang.ref.Reference", 1, 0, {REFERENT}, 1},
    {"a.Soft", 8, 1, {0}, 1},
    {"a.Weak", 9, 1, {0}, 1},
    {"sun.misc.Cleaner", 11, 1, {NEXT, THUNK}, 3},
    {"libcore.util.NativeAllocationRegistry$CleanerThunk", 1, 0, {REGISTRY}, 1},
    {"libcore.util.NativeAllocationRegistry", 2},
    {"a.Base", 1, 0, {LEFT}, 1},
    {"a.Pair", 1, 7, {RIGHT}, 2},
    {"a.Pair", 1, 7, {RIGHT}, 2},
    {"a.Old", 0, 0, {0}, ANY_COUNT, true},
    {"a.OldWeak", 9, 0, {0}, ANY_COUNT, true},
    {"a.Unnamed", 1, 0, {0}, ANY_COUNT},
    {"a.Pair[]", 4, 0, {0}, ANY_COUNT},
    {"long[]", 2},
    {"java.lang.String", 3},
    {"java.lang.Class<a.Pair>", 5, 0, {0}, ANY_COUNT, true},
};

enum {
    CLEANER = 4,
    REGISTRY_TYPE = 6,
    TYPE_COUNT = COUNT_OF(types) - 1
};

/* Objects take the types in turn, so a cleaner is followed by a thunk and a registry. */
static void append_object(struct buffer *out, uint64_t *seed, uint32_t number, uint32_t count)
{
    unsigned type_id = 1 + number % TYPE_COUNT;
    const struct made_type *type = &types[type_id];
    size_t start = wire_begin(out, HeapGraph_objects_tag);
    wire_append_number(out, HeapGraphObject_id_tag, 8 * (number + 1ULL));
    wire_append_number(out, HeapGraphObject_type_id_tag, type_id);
    wire_append_number(out, HeapGraphObject_self_size_tag, random_below(seed, 4) * 37);
    uint64_t references =
        type->reference_count == ANY_COUNT ? random_below(seed, 6) : type->reference_count;
    for (uint64_t i = 0; i < references; i++) {
        /* Some are null, and some lead to an object that is not there. */
        uint64_t target = random_below(seed, 8) == 0 ? 0 : 1 + random_below(seed, count + 1);
        if ((type_id == CLEANER && i == 1) || type_id == CLEANER + 1)
            target = number + 2;
        wire_append_number(out, HeapGraphObject_reference_object_id_tag, 8 * target);
        if (type->lists_fields)
            wire_append_number(out, HeapGraphObject_reference_field_id_tag,
                               i == 0 ? REFERENT : LEFT + random_below(seed, 3));
    }
    if (type_id == REGISTRY_TYPE)
        wire_append_number(out, HeapGraphObject_native_allocation_registry_size_field_tag,
                           random_below(seed, 5000));
    wire_end(out, start);
}

static void append_names(struct buffer *out)
{
    for (unsigned id = 1; id <= TYPE_COUNT; id++) {
        size_t start = wire_begin(out, HeapGraph_types_tag);
        wire_append_number(out, HeapGraphType_id_tag, id);
        wire_append_bytes(out, HeapGraphType_class_name_tag, span_of_text(types[id].name));
        wire_append_number(out, HeapGraphType_kind_tag, types[id].kind);
        wire_append_number(out, HeapGraphType_superclass_id_tag, types[id].superclass);
        wire_append_number(out, HeapGraphType_object_size_tag, 16 + id);
        for (size_t i = 0; i < 2 && types[id].fields[i]; i++)
            wire_append_number(out, HeapGraphType_reference_field_id_tag, types[id].fields[i]);
        wire_end(out, start);
    }
    for (unsigned id = 1; id < FIELD_END; id++) {
        size_t start = wire_begin(out, HeapGraph_field_names_tag);
        wire_append_number(out, InternedString_iid_tag, id);
        wire_append_bytes(out, InternedString_str_tag, span_of_text(field_names[id]));
        wire_end(out, start);
    }
}

void java_fixture_append_trace(struct buffer *out, uint64_t seed, uint32_t object_count)
{
    size_t packet = wire_begin(out, Trace_packet_tag);
    wire_append_number(out, TracePacket_trusted_packet_sequence_id_tag, 1);
    size_t graph = wire_begin(out, TracePacket_heap_graph_tag);
    wire_append_number(out, HeapGraph_pid_tag, 7);
    for (uint32_t i = 0; i < object_count; i++)
        append_object(out, &seed, i, object_count);
    for (uint64_t left = 1 + random_below(&seed, 1 + object_count / 8); left > 0; left--) {
        size_t start = wire_begin(out, HeapGraph_roots_tag);
        wire_append_number(out, HeapGraphRoot_object_ids_tag,
                           8 * (1 + random_below(&seed, object_count)));
        wire_append_number(out, HeapGraphRoot_root_type_tag, random_below(&seed, JAVA_NO_ROOT));
        wire_end(out, start);
    }
    append_names(out);
    wire_end(out, graph);
    wire_end(out, packet);
}

void loaded_heap_read(struct loaded_heap *loaded, struct span input)
{
    struct t2p_options options = {.struct_size = sizeof options, .jobs = 1};
    *loaded = (struct loaded_heap){.converter = t2p_converter_create(&options)};
    struct t2p_converter *converter = loaded->converter;
    struct byte_source source = {.left = input};
    if (t2p_converter_load(converter, byte_source_read, &source) != T2P_OK)
        return;
    const struct trace *trace = &converter->trace;
    const struct choice *last =
        &converter->selection.choices.items[converter->selection.choices.count - 1];
    loaded->ok = last->summary.kind == T2P_KIND_JAVA_HEAP &&
                 java_heap_load(&loaded->heap, trace, &trace->dumps.items[last->last_dump],
                                &converter->error);
}

void loaded_heap_free(struct loaded_heap *loaded)
{
    java_heap_free(&loaded->heap);
    t2p_converter_destroy(loaded->converter);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *describe_object(struct arena *text, const struct java_heap *heap,
                                   const struct retention *retention, uint32_t object)
{
    const char *name = java_type_of(&heap->graph, object)->name;
    struct class_sizes class = retention_of_class(retention, name);
    uint32_t place = heap->dominators.places[object], distance = 0, root = JAVA_NO_ROOT;
    bool is_strong = heap->paths.strengths[object] == JAVA_HELD_STRONGLY;
    for (uint32_t at = object; is_strong && at != NO_INDEX && distance < 100; distance++)
        at = heap->paths.steps[at].holder;
    if (distance == 1)
        root = heap->paths.steps[object].position;
    return arena_printf(text,
                        "%s: %" PRIu64 " B, held %d at %u as %u, retains %" PRId64 "+%" PRId64
                        "; class %" PRId64 " %" PRId64 "+%" PRId64 "\n",
                        name, java_shallow_size(&heap->graph, object),
                        heap->paths.strengths[object], distance, root,
                        place == NO_INDEX ? 0 : java_retained_bytes(&heap->dominators, place),
                        place == NO_INDEX ? 0 : java_retained_native(&heap->dominators, place),
                        class.instances, class.retained_bytes, class.retained_native_bytes);
}

bool java_fixture_describe(struct buffer *out, struct java_heap *heap)
{
    struct retention retention = {0};
    struct arena text = {0};
    ARRAY(const char *) lines = {0};
    bool ok = retention_add(&retention, heap, true) && java_heap_find_paths(heap);
    for (uint32_t i = 0; ok && i < heap->graph.objects.count; i++) {
        if (heap->graph.objects.items[i].type == JAVA_MISSING_TYPE)
            continue;
        const char *line = describe_object(&text, heap, &retention, i);
        ok = line && array_append(&lines, line);
    }
    array_sort(&lines, compare_texts);
    for (size_t i = 0; i < lines.count; i++)
        buffer_append_text(out, lines.items[i]);
    free(lines.items);
    arena_free(&text);
    retention_free(&retention);
    return ok;
}

static int collect(void *buffer, const void *data, size_t size)
{
    buffer_append(buffer, data, size);
    return 0;
}

bool java_fixture_write_hprof(struct buffer *out, const struct java_heap *heap, struct error *error)
{
    return hprof_write(&heap->graph, heap->rows.is_incomplete, 0,
                       &(struct sink){collect, out, "the file"}, error);
}
