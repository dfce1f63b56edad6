#include "profile/frame_names.h"

#include "store/records.h"
#include "symbols/java_stacks.h"
#include "symbols/naming.h"
#include "symbols/recorded.h"

static const char *package_of(const struct trace *trace, uint32_t process)
{
    return trace->processes.items[process].row.package;
}

static void claim(const char **owner, const char *package)
{
    if (!*owner && package[0])
        *owner = package;
}

static bool claim_heap_stacks(const struct trace *trace, const char **stack_packages,
                              struct error *error)
{
    for (size_t i = 0; i < trace->dumps.count; i++) {
        const struct dump *dump = &trace->dumps.items[i];
        const struct heap *heap = &trace->heaps.items[dump->heap].row;
        if (heap->kind != T2P_KIND_HEAP)
            continue;
        struct heap_changes changes = heap_changes_of(trace->store, dump, error);
        for (struct heap_change change; heap_changes_next(&changes, &change);)
            claim(&stack_packages[change.callstack], package_of(trace, heap->process));
        if (!heap_changes_end(&changes))
            return false;
    }
    return true;
}

static bool claim_perf_stacks(const struct trace *trace, const char **stack_packages,
                              struct error *error)
{
    struct perf_samples samples = perf_samples_of(trace->store, error);
    for (struct perf_sample sample; perf_samples_next(&samples, &sample);)
        claim(&stack_packages[sample.callstack],
              package_of(trace, trace->threads.items[sample.thread].row.process));
    return perf_samples_end(&samples);
}

static bool claim_frames(struct trace *trace, const char *const *stack_packages,
                         struct error *error)
{
    struct scan scan = store_scan(trace->store, STORE_CALLSTACKS, error);
    for (struct callstack row; scan_next(&scan, &row); stack_packages++) {
        for (size_t at = 0; *stack_packages && at < row.frames.size; at += sizeof(uint32_t)) {
            uint32_t frame;
            memcpy(&frame, row.frames.data + at, sizeof frame);
            const char **package = &trace->names.frames.items[frame].process_package;
            if (!(*package)[0])
                *package = *stack_packages;
        }
    }
    return scan_end(&scan);
}

bool frame_names_find_packages(struct trace *trace, struct error *error)
{
    for (size_t i = 0; i < trace->names.classes.count; i++) {
        struct named_class *named = &trace->names.classes.items[i];
        named->process_package = package_of(trace, named->row.process);
    }
    for (size_t i = 0; i < trace->names.fields.count; i++) {
        struct named_field *named = &trace->names.fields.items[i];
        named->process_package = package_of(trace, named->process);
    }
    const char **stack_packages =
        allocate_zeroed(store_row_count(trace->store, STORE_CALLSTACKS), sizeof *stack_packages);
    bool ok = stack_packages && claim_heap_stacks(trace, stack_packages, error) &&
              claim_perf_stacks(trace, stack_packages, error) &&
              claim_frames(trace, stack_packages, error);
    free(stack_packages);
    return ok;
}

static bool add_outline_frames(struct trace *trace, struct error *error)
{
    if (!java_stacks_need_preparing(&trace->names))
        return true;
    bool ok = true;
    struct scan scan = store_scan(trace->store, STORE_CALLSTACKS, error);
    for (struct callstack row; ok && scan_next(&scan, &row);)
        ok = java_stack_prepare(&trace->names, &row);
    return scan_end(&scan) && ok;
}

static bool deobfuscate(struct trace *trace, const struct t2p_options *options,
                        struct warnings *warnings, struct error *error)
{
    if (store_row_count(trace->store, STORE_DEOBFUSCATION_PACKETS) == 0 &&
        options->proguard_map_count == 0)
        return true;
    ARRAY(struct deobfuscation_packet) packets = {0};
    bool ok =
        frame_names_find_packages(trace, error) &&
        store_load(trace->store, STORE_DEOBFUSCATION_PACKETS, &packets) &&
        deobfuscate_frames(&trace->names, packets.items, packets.count, options, warnings, error) &&
        add_outline_frames(trace, error);
    free(packets.items);
    return ok;
}

bool frame_names_find(struct trace *trace, const struct t2p_options *options,
                      struct workers *workers, struct warnings *warnings, struct error *error)
{
    return recorded_names_load(&trace->names, trace->store, error) &&
           symbolize_frames(&trace->names, options, workers, warnings, error) &&
           deobfuscate(trace, options, warnings, error);
}
