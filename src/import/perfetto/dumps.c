#include "import/perfetto/dumps.h"

#include "import/perfetto/importer.h"

bool dumps_add(struct importer *importer, const struct dump *dump, struct dump_origin origin)
{
    return recorder_dump(importer->recorder, dump, &origin.dump) &&
           array_append(&importer->dumps, origin);
}

/* With no snapshot that helps, a time stands as it is. */
static bool convert_time(struct importer *importer, struct dump_origin *origin)
{
    struct dump *dump = recorder_dump_at(importer->recorder, origin->dump);
    const struct heap_key *heap = recorder_heap_key(importer->recorder, dump->heap);
    bool is_java = heap->kind == T2P_KIND_JAVA_HEAP;
    struct clock_scope scope = {processes_at(importer, heap->process)->key.machine, 0};
    if (is_java ? !clocks_convert(&importer->clocks, &origin->timestamp)
                : !clocks_read(&importer->clocks, scope, CLOCK_ID_MONOTONIC_COARSE,
                               (uint64_t)origin->timestamp.ns, &origin->timestamp))
        return false;
    dump->timestamp_ns = origin->timestamp.ns;
    if (is_java)
        dump->packet_time_ns = origin->timestamp.ns;
    origin->packet_time_ns = dump->packet_time_ns;
    return true;
}

static int compare_packet_times(const void *a, const void *b)
{
    const struct dump_origin *left = a, *right = b;
    if (left->packet_time_ns != right->packet_time_ns)
        return COMPARE(left->packet_time_ns, right->packet_time_ns);
    return COMPARE(left->dump, right->dump);
}

/* Recordings that follow each other add up rightly. Ones that take turns count the same memory. */
static bool overlaps(const struct dump_origin *before, const struct dump_origin *origin)
{
    return before->epoch != origin->epoch &&
           (origin->continues_epoch || (origin->packet_time_ns == before->packet_time_ns &&
                                        origin->timestamp.ns == before->timestamp.ns));
}

static bool find_overlaps(struct importer *importer)
{
    array_sort(&importer->dumps, compare_packet_times);
    ARRAY(const struct dump_origin *) latest = {0}; /* by heap */
    bool ok = true;
    for (size_t i = 0; i < importer->dumps.count; i++) {
        const struct dump_origin *origin = &importer->dumps.items[i];
        const struct dump *dump = recorder_dump_at(importer->recorder, origin->dump);
        ok = array_extend_to(&latest, (size_t)dump->heap + 1);
        if (!ok)
            break;
        const struct dump_origin *before = latest.items[dump->heap];
        uint32_t process = recorder_heap_key(importer->recorder, dump->heap)->process;
        if (before && !dump->stands_alone && overlaps(before, origin))
            processes_at(importer, process)->health.has_overlapping_recordings = true;
        latest.items[dump->heap] = origin;
    }
    free(latest.items);
    return ok;
}

bool dumps_finish(struct importer *importer)
{
    for (size_t i = 0; i < importer->dumps.count; i++) {
        if (!convert_time(importer, &importer->dumps.items[i]))
            return false;
    }
    return find_overlaps(importer);
}
