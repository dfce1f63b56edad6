#include "profile/frame_names.h"

#include "store/records.h"
#include "symbols/naming.h"
#include "symbols/recorded.h"

static const char *package_of(const struct catalog *catalog, uint32_t process)
{
    return catalog->processes.items[process].row.package;
}

static void claim(const char **owner, const char *package)
{
    if (!*owner && package[0])
        *owner = package;
}

static bool claim_heap_stacks(const struct catalog *catalog, const char **stack_packages,
                              struct error *error)
{
    for (size_t i = 0; i < catalog->dumps.count; i++) {
        const struct dump *dump = &catalog->dumps.items[i];
        const struct heap *heap = &catalog->heaps.items[dump->heap].row;
        if (heap->kind != T2P_KIND_HEAP)
            continue;
        struct record_reader changes =
            records_of(catalog->store, STORE_DUMP_RECORDS, dump->records, error);
        for (struct heap_change change; records_next(&changes, &change, sizeof change);)
            claim(&stack_packages[change.callstack], package_of(catalog, heap->process));
        if (!scan_end(&changes.scan))
            return false;
    }
    return true;
}

static bool claim_perf_stacks(const struct catalog *catalog, const char **stack_packages,
                              struct error *error)
{
    struct record_reader samples = records_of(catalog->store, STORE_PERF_SAMPLES, 0, error);
    for (struct perf_sample sample; records_next(&samples, &sample, sizeof sample);)
        claim(&stack_packages[sample.callstack],
              package_of(catalog, catalog->threads.items[sample.thread].row.process));
    return scan_end(&samples.scan);
}

static bool claim_frames(struct catalog *catalog, const char *const *stack_packages,
                         struct error *error)
{
    struct scan scan = store_scan(catalog->store, STORE_CALLSTACKS, error);
    for (struct callstack row; scan_next(&scan, &row); stack_packages++) {
        for (size_t at = 0; *stack_packages && at < row.frames.size; at += sizeof(uint32_t)) {
            uint32_t frame;
            memcpy(&frame, row.frames.data + at, sizeof frame);
            const char **package = &catalog->names.frames.items[frame].process_package;
            if (!(*package)[0])
                *package = *stack_packages;
        }
    }
    return scan_end(&scan);
}

bool frame_names_find_packages(struct catalog *catalog, struct error *error)
{
    for (size_t i = 0; i < catalog->names.classes.count; i++) {
        struct named_class *named = &catalog->names.classes.items[i];
        named->process_package = package_of(catalog, named->row.process);
    }
    const char **stack_packages =
        allocate_zeroed(store_row_count(catalog->store, STORE_CALLSTACKS), sizeof *stack_packages);
    bool ok = stack_packages && claim_heap_stacks(catalog, stack_packages, error) &&
              claim_perf_stacks(catalog, stack_packages, error) &&
              claim_frames(catalog, stack_packages, error);
    free(stack_packages);
    return ok;
}

static bool deobfuscate(struct catalog *catalog, const struct t2p_options *options,
                        struct warnings *warnings, struct error *error)
{
    if (store_row_count(catalog->store, STORE_DEOBFUSCATION_PACKETS) == 0 &&
        options->proguard_map_count == 0)
        return true;
    ARRAY(struct deobfuscation_packet) packets = {0};
    struct string_pool messages = {0};
    bool ok =
        frame_names_find_packages(catalog, error) &&
        store_load(catalog->store, STORE_DEOBFUSCATION_PACKETS, &packets, &messages, error) &&
        deobfuscate_frames(&catalog->names, packets.items, packets.count, options, warnings, error);
    free(packets.items);
    string_pool_free(&messages);
    return ok;
}

bool frame_names_find(struct catalog *catalog, const struct t2p_options *options,
                      struct workers *workers, struct warnings *warnings, struct error *error)
{
    return recorded_names_load(&catalog->names, catalog->store, error) &&
           symbolize_frames(&catalog->names, options, workers, warnings, error) &&
           deobfuscate(catalog, options, warnings, error);
}
