/* Whole conversions of made-up traces: against a simple model, and at the edges of each number. */
#include <stdio.h>
#include <stdlib.h>

#include "base/wire.h"
#include "ingest/clocks.h"
#include "store/rows.h"
#include "support/input_fixture.h"
#include "trace.pb.h"

enum {
    PID = 42,
    STACK_COUNT = 12,
    DUMP_COUNT = 4
};

struct conversion {
    enum t2p_status status;
    struct buffer folded; /* each profile, after a line break */
    struct buffer said;   /* the error and the warnings */
};

static int keep_bytes(void *context, const void *data, size_t size)
{
    buffer_append(context, data, size);
    return 0;
}

static void conversion_free(struct conversion *conversion)
{
    buffer_free(&conversion->folded);
    buffer_free(&conversion->said);
}

static void convert(struct conversion *out, struct byte_source source, int64_t dump, uint32_t flags)
{
    conversion_free(out);
    struct t2p_options options = {sizeof options, T2P_FOLDED | flags, .dump = dump, .jobs = 1};
    struct t2p_converter *converter = t2p_converter_create(&options);
    out->status = t2p_converter_load(converter, byte_source_read, &source);
    for (size_t i = 0; i < t2p_converter_profile_count(converter); i++) {
        buffer_append_text(&out->folded, "\n");
        assert_int_equal(t2p_converter_write(converter, i, keep_bytes, &out->folded), T2P_OK);
    }
    buffer_append_text(&out->said, t2p_converter_error(converter));
    const char *warning;
    for (size_t i = 0; (warning = t2p_converter_warning(converter, i)); i++)
        buffer_printf(&out->said, "\n%s", warning);
    t2p_converter_destroy(converter);
}

static void convert_all(struct conversion *out, struct span trace)
{
    convert(out, (struct byte_source){.left = trace}, T2P_DUMP_ALL, 0);
}

/* The value on a stack's line, or 0 if it has none. */
static int64_t folded_value(struct conversion *conversion, const char *stack)
{
    char start[64];
    snprintf(start, sizeof start, "\n%s ", stack);
    const char *line = strstr(buffer_text(&conversion->folded), start);
    return line ? strtoll(line + strlen(start), NULL, 10) : 0;
}

/* Appends a submessage of numbers, given as field number and value. Field number 0 ends them. */
#define APPEND_NUMBERS(out, field, ...) append_numbers(out, field, (uint64_t[]){__VA_ARGS__, 0})

static void append_numbers(struct buffer *out, uint32_t field, const uint64_t *pairs)
{
    size_t start = wire_begin(out, field);
    for (; pairs[0] != 0; pairs += 2)
        wire_append_number(out, (uint32_t)pairs[0], pairs[1]);
    wire_end(out, start);
}

static void append_string(struct buffer *out, uint32_t field, uint64_t iid, struct span text)
{
    size_t start = wire_begin(out, field);
    wire_append_number(out, InternedString_iid_tag, iid);
    wire_append_bytes(out, InternedString_str_tag, text);
    wire_end(out, start);
}

/* Moves `payload` into a packet of the one sequence. */
static void append_packet(struct buffer *trace, uint32_t field, struct buffer *payload)
{
    bool is_first = trace->size == 0;
    size_t start = wire_begin(trace, Trace_packet_tag);
    wire_append_number(trace, TracePacket_timestamp_tag, start);
    wire_append_bytes(trace, field, buffer_span(payload));
    wire_append_number(trace, TracePacket_trusted_packet_sequence_id_tag, 2);
    wire_append_number(trace, TracePacket_sequence_flags_tag, is_first);
    wire_end(trace, start);
    buffer_free(payload);
}

/* Defines, all under one iid, a callstack that is `depth` times the function `name`. */
static void define_stack(struct buffer *trace, uint64_t iid, const char *name, size_t depth)
{
    struct buffer data = {0};
    append_string(&data, InternedData_function_names_tag, iid, span_of_text(name));
    APPEND_NUMBERS(&data, InternedData_frames_tag, Frame_iid_tag, iid, Frame_function_name_id_tag,
                   iid);
    size_t start = wire_begin(&data, InternedData_callstacks_tag);
    wire_append_number(&data, Callstack_iid_tag, iid);
    while (depth-- > 0)
        wire_append_number(&data, Callstack_frame_ids_tag, iid);
    wire_end(&data, start);
    append_packet(trace, TracePacket_interned_data_tag, &data);
}

struct counters {
    uint64_t iid, allocated, freed;
};

/* `index` counts the trace's profile packets, and `time` is the same for those of one dump. */
static void append_sample(struct buffer *trace, uint64_t *index, uint64_t time,
                          struct counters counters, bool continued)
{
    struct buffer packet = {0};
    size_t start = wire_begin(&packet, ProfilePacket_process_dumps_tag);
    wire_append_number(&packet, ProcessHeapSamples_pid_tag, PID);
    wire_append_number(&packet, ProcessHeapSamples_timestamp_tag, time);
    APPEND_NUMBERS(&packet, ProcessHeapSamples_samples_tag, HeapSample_callstack_id_tag,
                   counters.iid, HeapSample_self_allocated_tag, counters.allocated,
                   HeapSample_self_freed_tag, counters.freed);
    wire_end(&packet, start);
    wire_append_number(&packet, ProfilePacket_index_tag, (*index)++);
    wire_append_number(&packet, ProfilePacket_continued_tag, continued);
    append_packet(trace, TracePacket_profile_packet_tag, &packet);
}

struct model {
    struct buffer trace;
    char names[STACK_COUNT][8];
    int64_t live_bytes[DUMP_COUNT][STACK_COUNT];
};

/* Its ids are spread over all 64 bits. A dump mentions only the stacks that changed. */
static void make_model(struct model *model, uint64_t seed)
{
    *model = (struct model){0};
    struct counters counters[STACK_COUNT] = {0};
    for (size_t i = 0; i < STACK_COUNT; i++) {
        counters[i].iid = i == 0 ? UINT64_MAX : i | UINT64_C(16) << random_below(&seed, 60);
        snprintf(model->names[i], sizeof model->names[i], "f%zu", i);
        define_stack(&model->trace, counters[i].iid, model->names[i], 1);
    }
    uint64_t index = 0;
    for (size_t dump = 0; dump < DUMP_COUNT; dump++) {
        for (size_t i = 0; i < STACK_COUNT; i++) {
            struct counters *stack = &counters[i];
            bool is_last = i == STACK_COUNT - 1;
            if (is_last || random_below(&seed, 2)) {
                stack->allocated += 1 + random_below(&seed, UINT64_C(1) << 36);
                stack->freed += random_below(&seed, stack->allocated - stack->freed + 1);
                append_sample(&model->trace, &index, 1000 * (dump + 1), *stack, !is_last);
            }
            model->live_bytes[dump][i] = (int64_t)(stack->allocated - stack->freed);
        }
    }
}

static void live_bytes_equal_the_models_at_any_split(void **state)
{
    (void)state;
    struct conversion result = {0};
    for (uint64_t seed = 1; seed <= 20; seed++) {
        struct model model;
        make_model(&model, seed);
        for (int dump = 0; dump < DUMP_COUNT; dump++) {
            struct byte_source source = {buffer_span(&model.trace), seed, .largest_read = seed};
            convert(&result, source, dump + 1, T2P_STRICT);
            assert_int_equal(result.status, T2P_OK);
            for (size_t i = 0; i < STACK_COUNT; i++)
                assert_int_equal(folded_value(&result, model.names[i]), model.live_bytes[dump][i]);
        }
        buffer_free(&model.trace);
    }
    conversion_free(&result);
}

static void a_cut_gives_the_finished_dumps_and_fails_strict(void **state)
{
    (void)state;
    struct model model;
    make_model(&model, 1);
    struct span trace = buffer_span(&model.trace);
    struct conversion whole = {0}, cut = {0}, tidy = {0};
    convert_all(&whole, trace);
    for (size_t size = trace.size / 2; size < trace.size; size += 13) {
        size_t boundary = packet_boundary(trace, size);
        convert_all(&cut, bytes_before(trace, size));
        convert_all(&tidy, bytes_before(trace, boundary));
        assert_string_equal(buffer_text(&cut.folded), buffer_text(&tidy.folded));
        assert_true(span_starts_with(buffer_span(&whole.folded), buffer_text(&cut.folded)));
        if (size == boundary)
            continue;
        assert_mentions(buffer_text(&cut.said), "cut off");
        convert(&cut, (struct byte_source){.left = bytes_before(trace, size)}, 0, T2P_STRICT);
        assert_int_equal(cut.status, T2P_ERROR_BAD_INPUT);
    }
    conversion_free(&whole);
    conversion_free(&cut);
    conversion_free(&tidy);
    buffer_free(&model.trace);
}

static void counters_that_would_overflow_are_dropped_with_a_warning(void **state)
{
    (void)state;
    const uint64_t large = INT64_MAX - 1000;
    struct buffer trace = {0};
    const char *names[] = {"large", "too_much_in_all", "too_much_alone", "small"};
    const uint64_t sizes[] = {large, large, UINT64_MAX, 7};
    uint64_t index = 0;
    for (size_t i = 0; i < 4; i++) {
        define_stack(&trace, i + 1, names[i], 1);
        append_sample(&trace, &index, 1000, (struct counters){i + 1, sizes[i], 0}, i < 3);
    }
    struct conversion result = {0};
    convert_all(&result, buffer_span(&trace));
    assert_int_equal(folded_value(&result, "large"), large);
    assert_int_equal(folded_value(&result, "small"), 7);
    assert_null(strstr(buffer_text(&result.folded), "too_much"));
    assert_mentions(buffer_text(&result.said), "dropped 2 of 4 heap samples");
    conversion_free(&result);
    buffer_free(&trace);
}

static void callstack_depth_has_a_limit(void **state)
{
    (void)state;
    struct conversion result = {0};
    for (size_t extra = 0; extra <= 1; extra++) {
        struct buffer trace = {0};
        define_stack(&trace, 1, "f", MAX_CALLSTACK_DEPTH + extra);
        append_sample(&trace, &(uint64_t){0}, 1000, (struct counters){1, 8, 0}, false);
        convert_all(&result, buffer_span(&trace));
        assert_int_equal(result.status, extra ? T2P_ERROR_LIMIT : T2P_OK);
        assert_mentions(buffer_text(extra ? &result.said : &result.folded),
                        extra ? "limit is 65536" : ";f;f 8\n");
        buffer_free(&trace);
    }
    conversion_free(&result);
}

static void a_mapping_path_cannot_multiply_a_string_without_limit(void **state)
{
    struct inputs *in = *state;
    struct buffer trace = {0}, data = {0};
    append_string(&data, InternedData_mapping_paths_tag, 1,
                  input_repeated(in, LITERAL("x"), 50000));
    size_t start = wire_begin(&data, InternedData_mappings_tag);
    wire_append_number(&data, Mapping_iid_tag, 1);
    for (int i = 0; i < 100000; i++)
        wire_append_number(&data, Mapping_path_string_ids_tag, 1);
    wire_end(&data, start);
    append_packet(&trace, TracePacket_interned_data_tag, &data);
    struct conversion result = {0};
    convert_all(&result, buffer_span(&trace));
    assert_int_equal(result.status, T2P_ERROR_LIMIT);
    conversion_free(&result);
    buffer_free(&trace);
}

static void cyclic_superclasses_and_references_end(void **state)
{
    (void)state;
    const uint64_t ids[] = {UINT64_MAX, UINT64_C(1) << 40};
    struct buffer trace = {0}, graph = {0};
    wire_append_number(&graph, HeapGraph_pid_tag, PID);
    for (size_t i = 0; i < 2; i++) {
        size_t start = wire_begin(&graph, HeapGraph_types_tag);
        wire_append_number(&graph, HeapGraphType_id_tag, ids[i]);
        wire_append_bytes(&graph, HeapGraphType_class_name_tag, span_of_text(i ? "Egg" : "Hen"));
        wire_append_number(&graph, HeapGraphType_superclass_id_tag, ids[1 - i]);
        wire_append_number(&graph, HeapGraphType_reference_field_id_tag, ids[i]);
        wire_end(&graph, start);
        APPEND_NUMBERS(&graph, HeapGraph_objects_tag, HeapGraphObject_id_tag, ids[i],
                       HeapGraphObject_type_id_tag, ids[i], HeapGraphObject_self_size_tag, 16 << i,
                       HeapGraphObject_reference_object_id_tag, ids[1 - i]);
    }
    APPEND_NUMBERS(&graph, HeapGraph_roots_tag, HeapGraphRoot_object_ids_tag, ids[0],
                   HeapGraphRoot_root_type_tag, 1);
    append_packet(&trace, TracePacket_heap_graph_tag, &graph);
    struct conversion result = {0};
    convert_all(&result, buffer_span(&trace));
    assert_int_equal(folded_value(&result, "Hen [ROOT_JNI_GLOBAL]"), 16);
    assert_int_equal(folded_value(&result, "Hen [ROOT_JNI_GLOBAL];Egg"), 32);
    conversion_free(&result);
    buffer_free(&trace);
}

/* Ties two clocks together, then reads the first. */
static struct moment read_tied_clock(struct clocks *clocks, uint32_t id, uint32_t neighbour)
{
    struct buffer snapshot = {0};
    APPEND_NUMBERS(&snapshot, ClockSnapshot_clocks_tag, Clock_clock_id_tag, id);
    APPEND_NUMBERS(&snapshot, ClockSnapshot_clocks_tag, Clock_clock_id_tag, neighbour);
    struct clock_scope scope = {0};
    struct moment moment;
    assert_true(clocks_add_snapshot(clocks, scope, buffer_span(&snapshot)));
    assert_true(clocks_read(clocks, scope, id, 1, &moment));
    buffer_free(&snapshot);
    return moment;
}

static void many_clocks_without_a_route_take_linear_work(void **state)
{
    enum {
        HUB = 200,
        CLOCK_COUNT = 20000,
        MONOTONIC = 3
    };
    (void)state;
    struct clocks clocks;
    clocks_init(&clocks);
    for (uint32_t i = 1; i <= CLOCK_COUNT; i++)
        assert_int_not_equal(read_tied_clock(&clocks, HUB + i, HUB).clock, NO_INDEX);
    assert_in_range(clocks.search_steps, CLOCK_COUNT, 1000 * CLOCK_COUNT);
    read_tied_clock(&clocks, MONOTONIC, CLOCK_ID_BOOTTIME);
    assert_int_equal(read_tied_clock(&clocks, HUB - 1, MONOTONIC).clock, NO_INDEX);
    clocks_free(&clocks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(live_bytes_equal_the_models_at_any_split),
        cmocka_unit_test(a_cut_gives_the_finished_dumps_and_fails_strict),
        cmocka_unit_test(counters_that_would_overflow_are_dropped_with_a_warning),
        cmocka_unit_test(callstack_depth_has_a_limit),
        INPUT_TEST(a_mapping_path_cannot_multiply_a_string_without_limit),
        cmocka_unit_test(cyclic_superclasses_and_references_end),
        cmocka_unit_test(many_clocks_without_a_route_take_linear_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
