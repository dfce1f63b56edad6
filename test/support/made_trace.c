#include "support/made_trace.h"

#include "base/wire.h"
#include "trace/clocks.h"

static struct arena memory;
static struct buffer trace;
static uint64_t last_iid;

int made_set_up(void **state)
{
    (void)state;
    last_iid = 0;
    add_packet(0, NUMBER(TracePacket, incremental_state_cleared, 1));
    return 0;
}

int made_tear_down(void **state)
{
    (void)state;
    arena_free(&memory);
    buffer_free(&trace);
    return 0;
}

static struct span keep(struct buffer *buffer)
{
    struct span kept = {(const uint8_t *)arena_copy(&memory, buffer_span(buffer)), buffer->size};
    buffer_free(buffer);
    return kept;
}

struct span made_number(uint32_t field_number, uint64_t value)
{
    struct buffer out = {0};
    wire_append_number(&out, field_number, value);
    return keep(&out);
}

struct span made_bytes(uint32_t field_number, struct span bytes)
{
    struct buffer out = {0};
    wire_append_bytes(&out, field_number, bytes);
    return keep(&out);
}

struct span made_joined(const struct span *parts)
{
    struct buffer out = {0};
    for (; parts->data; parts++)
        buffer_append(&out, parts->data, parts->size);
    return keep(&out);
}

struct span made_trace(void)
{
    return buffer_span(&trace);
}

void add_bytes(struct span bytes)
{
    buffer_append(&trace, bytes.data, bytes.size);
}

void add_packet(int64_t time_ns, struct span fields)
{
    wire_append_bytes(&trace, Trace_packet_tag,
                      FIELDS(NUMBER(TracePacket, timestamp, time_ns), fields,
                             NUMBER(TracePacket, trusted_packet_sequence_id, 2)));
}

void add_snapshot(uint32_t clock_id, uint64_t clock_ns, uint64_t boot_ns)
{
    add_packet(0, NESTED(TracePacket, clock_snapshot,
                         NESTED(ClockSnapshot, clocks, NUMBER(Clock, clock_id, clock_id),
                                NUMBER(Clock, timestamp, clock_ns)),
                         NESTED(ClockSnapshot, clocks, NUMBER(Clock, clock_id, CLOCK_ID_BOOTTIME),
                                NUMBER(Clock, timestamp, boot_ns))));
}

void add_process(uint32_t pid, const char *name)
{
    add_packet(0, NESTED(TracePacket, process_tree,
                         NESTED(ProcessTree, processes, NUMBER(ProcessEntry, pid, pid),
                                TEXT(ProcessEntry, cmdline, name))));
}

void add_thread(uint32_t pid, uint32_t tid, const char *name)
{
    add_packet(0, NESTED(TracePacket, process_tree,
                         NESTED(ProcessTree, threads, NUMBER(ThreadEntry, tid, tid),
                                TEXT(ThreadEntry, name, name), NUMBER(ThreadEntry, tgid, pid))));
}

void add_perf_sample(int64_t time_ns, uint32_t pid, uint32_t tid, uint64_t stack)
{
    add_packet(time_ns,
               NESTED(TracePacket, perf_sample, NUMBER(PerfSample, pid, pid),
                      NUMBER(PerfSample, tid, tid), NUMBER(PerfSample, callstack_iid, stack)));
}

void add_dump(int64_t time_ns, uint32_t pid, const char *heap, struct span fields)
{
    add_packet(time_ns,
               NESTED(TracePacket, profile_packet,
                      NESTED(ProfilePacket, process_dumps, NUMBER(ProcessHeapSamples, pid, pid),
                             NUMBER(ProcessHeapSamples, timestamp, time_ns),
                             TEXT(ProcessHeapSamples, heap_name, heap), fields)));
}

static uint64_t add_frame(char *name)
{
    char *at = strchr(name, '@');
    if (at)
        *at = '\0';
    struct span iid = NUMBER(InternedString, iid, ++last_iid);
    add_packet(
        0, NESTED(TracePacket, interned_data,
                  NESTED(InternedData, function_names, iid, TEXT(InternedString, str, name)),
                  NESTED(InternedData, mapping_paths, iid,
                         TEXT(InternedString, str, at ? at + 1 : "/app")),
                  NESTED(InternedData, mappings, iid, NUMBER(Mapping, start, 0x10000),
                         NUMBER(Mapping, end, 0x20000), NUMBER(Mapping, path_string_ids, last_iid)),
                  NESTED(InternedData, frames, iid, NUMBER(Frame, function_name_id, last_iid),
                         NUMBER(Frame, mapping_id, last_iid), NUMBER(Frame, rel_pc, 0x100))));
    return last_iid;
}

uint64_t add_stack(const char *frames)
{
    struct buffer ids = {0};
    char *rest, *copy = arena_copy(&memory, span_of_text(frames));
    for (char *frame = strtok_r(copy, ";", &rest); frame; frame = strtok_r(NULL, ";", &rest))
        wire_append_number(&ids, Callstack_frame_ids_tag, add_frame(frame));
    add_packet(
        0, NESTED(TracePacket, interned_data,
                  NESTED(InternedData, callstacks, NUMBER(Callstack, iid, last_iid), keep(&ids))));
    return last_iid;
}

struct span heap_sample(uint64_t stack, uint64_t allocated_bytes, uint64_t freed_bytes)
{
    return NESTED(ProcessHeapSamples, samples, NUMBER(HeapSample, callstack_id, stack),
                  NUMBER(HeapSample, self_allocated, allocated_bytes),
                  NUMBER(HeapSample, self_freed, freed_bytes),
                  NUMBER(HeapSample, alloc_count, allocated_bytes / 10),
                  NUMBER(HeapSample, free_count, freed_bytes / 10));
}

static int keep_bytes(void *context, const void *data, size_t size)
{
    buffer_append(context, data, size);
    return 0;
}

struct outcome made_convert(struct t2p_options options, uint32_t more_flags,
                            struct byte_source source)
{
    options.struct_size = sizeof options;
    options.flags |= more_flags;
    struct t2p_converter *converter = t2p_converter_create(&options);
    struct outcome outcome = {.status = t2p_converter_load(converter, byte_source_read, &source)};

    struct buffer said = {0}, names = {0}, text = {0};
    for (size_t i = 0; t2p_converter_warning(converter, i); i++)
        buffer_printf(&said, "%s\n", t2p_converter_warning(converter, i));
    buffer_append_text(&said, t2p_converter_error(converter));
    for (size_t i = 0; i < t2p_converter_profile_count(converter); i++) {
        struct buffer bytes = {0};
        assert_int_equal(t2p_converter_write(converter, i, keep_bytes, &bytes), T2P_OK);
        outcome.last = keep(&bytes);
        buffer_printf(&names, "%s ", t2p_converter_profile(converter, i)->file_name);
        buffer_printf(&text, "%s|", (const char *)outcome.last.data);
    }
    t2p_converter_destroy(converter);
    outcome.said = (const char *)keep(&said).data;
    outcome.names = (const char *)keep(&names).data;
    outcome.text = (const char *)keep(&text).data;
    return outcome;
}
