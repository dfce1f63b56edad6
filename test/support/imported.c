#include "support/imported.h"

#include <inttypes.h>

#include "import/import.h"
#include "store/records.h"

struct rows {
    ARRAY(struct mapping) mappings;
    ARRAY(struct frame) frames;
    ARRAY(struct process) processes;
    ARRAY(struct thread) threads;
    ARRAY(struct perf_event) events;
    ARRAY(struct warning) warnings;
    ARRAY(const char *) stacks;
};

static const char *keep(struct buffer *text)
{
    const char *kept = (const char *)FIELDS(buffer_span(text)).data;
    buffer_free(text);
    return kept;
}

static const char *stack_text(const struct rows *rows, const struct callstack *stack)
{
    struct buffer text = {0};
    for (size_t i = 0; i < callstack_depth(stack); i++) {
        const struct frame *frame = &rows->frames.items[callstack_frame(stack, i)];
        const char *path = rows->mappings.items[frame->mapping].path;
        buffer_printf(&text, "%s%s%s%s", i > 0 ? ";" : "", frame->name, path[0] ? "@" : "", path);
        if (frame->rel_pc != 0)
            buffer_printf(&text, "+%" PRIx64, frame->rel_pc);
    }
    return keep(&text);
}

static void list_rows(struct store *store, struct imported *imported, struct buffer *said)
{
    struct rows rows = {0};
    struct error error = {0};
    assert_true(store_load(store, STORE_MAPPINGS, &rows.mappings) &&
                store_load(store, STORE_FRAMES, &rows.frames) &&
                store_load(store, STORE_PROCESSES, &rows.processes) &&
                store_load(store, STORE_THREADS, &rows.threads) &&
                store_load(store, STORE_PERF_EVENTS, &rows.events) &&
                store_load(store, STORE_WARNINGS, &rows.warnings));
    if (rows.mappings.count > 0)
        imported->first_identity = rows.mappings.items[0].identity;
    struct scan scan = store_scan(store, STORE_CALLSTACKS, &error);
    for (struct callstack stack; scan_next(&scan, &stack);)
        assert_true(array_append(&rows.stacks, stack_text(&rows, &stack)));
    assert_true(scan_end(&scan));

    struct buffer stacks = {0}, tasks = {0}, weights = {0};
    struct perf_samples samples = perf_samples_of(store, &error);
    for (struct perf_sample sample; rows.stacks.items && rows.threads.items && rows.events.items &&
                                    rows.processes.items && perf_samples_next(&samples, &sample);
         imported->sample_count++) {
        const struct thread *thread = &rows.threads.items[sample.thread];
        const struct process *process = &rows.processes.items[thread->process];
        const struct perf_event *event = &rows.events.items[sample.event];
        buffer_printf(&stacks, "%s\n", rows.stacks.items[sample.callstack]);
        buffer_printf(&tasks, "%" PRIu32 " %s/%" PRIu32 " %s\n", process->pid, process->name,
                      thread->tid, thread->name);
        buffer_printf(&weights, "%s %" PRId64 " %" PRId64 " %s\n", event->name, sample.count,
                      sample.weight, event->unit);
    }
    assert_true(perf_samples_end(&samples));
    for (size_t i = 0; i < rows.warnings.count; i++)
        buffer_printf(said, "%s\n", rows.warnings.items[i].text);
    imported->stacks = keep(&stacks);
    imported->tasks = keep(&tasks);
    imported->weights = keep(&weights);
    void *arrays[] = {rows.mappings.items,      rows.frames.items, rows.processes.items,
                      rows.threads.items,       rows.events.items, rows.warnings.items,
                      (void *)rows.stacks.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

struct imported imported_from(struct span bytes)
{
    struct workers workers;
    workers_init(&workers, 2);
    struct store *store = store_create(&workers);
    struct error error = {0};
    struct buffer said = {0};
    struct imported imported = {"", "", ""};
    struct byte_source source = {.left = bytes, .seed = bytes.size + 1, .largest_read = 97};
    if (import_input(store, &workers, (struct byte_input){byte_source_read, &source}, &error) &&
        store_flush(store, &error))
        list_rows(store, &imported, &said);
    else
        imported.status = error_settle(&error);
    assert_int_not_equal(imported.status, T2P_ERROR_NO_MEMORY);
    buffer_append_text(&said, error.message);
    imported.said = keep(&said);
    store_destroy(store);
    return imported;
}

size_t assert_cuts_lose_only_the_end(struct span bytes)
{
    size_t whole_count = imported_from(bytes).sample_count, count = 0, untold = 0;
    for (size_t size = 0; size < bytes.size; size++) {
        struct imported cut = imported_from((struct span){bytes.data, size});
        if (cut.status == T2P_OK) {
            assert_in_range(cut.sample_count, count, whole_count);
            count = cut.sample_count;
        }
        untold += cut.said[0] == '\0';
    }
    assert_in_range(count, whole_count - 1, whole_count);
    return untold;
}
