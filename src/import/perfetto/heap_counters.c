#include "import/perfetto/heap_counters.h"

#include "import/perfetto/importer.h"

/* Two iids of one callstack count apart: heapprofd forgets an idle callstack, and starts it
 * again from zero under a new iid. Android 10 can also give an old iid to another callstack. */
struct counter_key {
    uint64_t iid;
    uint32_t heap;
    uint32_t callstack;
};

struct counter {
    struct counter_key key;
    uint64_t allocated_count;
    uint64_t allocated_bytes;
    uint64_t freed_count;
    uint64_t freed_bytes;
    uint64_t idle_bytes;
    uint32_t generation;
    uint32_t last_dump; /* the latest of its heap's dumps that had it */
};

/* Sums that change when a callstack drops out of a dump whose values stand alone. */
struct dump_sums {
    int64_t allocated_count;
    int64_t allocated_bytes;
    int64_t idle_bytes;
};

struct heap_progress {
    uint32_t key;
    bool ignores_frees;
    uint32_t generation; /* each dump_at_max dump starts one, forgetting the counters before */
    uint32_t dump_count;
    uint32_t gap_count;       /* heap_counters.gap_count at its latest dump */
    uint32_t first_sure_dump; /* no packet was lost from this one on */
    struct dump_sums sums;
    struct dump_sums sums_before;
};

void heap_counters_init(struct heap_counters *counters)
{
    *counters = (struct heap_counters){
        .counters = TABLE_OF(struct counter),
        .heaps = TABLE_OF(struct heap_progress),
    };
}

void heap_counters_free(struct heap_counters *counters)
{
    table_free(&counters->counters);
    table_free(&counters->heaps);
}

bool heap_counters_begin_dump(struct importer *importer, struct heap_counters *counters,
                              const struct dump *dump)
{
    struct heap_progress *heap = table_intern(&counters->heaps, &dump->heap, NULL);
    if (!heap)
        return false;
    struct span name = string_pool_span(&importer->recorder->strings,
                                        recorder_heap_key(importer->recorder, dump->heap)->name);
    heap->ignores_frees = span_equals(name, span_of_text(ART_HEAP_NAME));
    heap->generation += dump->stands_alone;
    heap->dump_count++;
    if (heap->gap_count != counters->gap_count)
        heap->first_sure_dump = heap->dump_count + 1;
    heap->gap_count = counters->gap_count;
    heap->sums_before = heap->sums;
    if (dump->stands_alone)
        heap->sums = (struct dump_sums){0};
    heap->sums.idle_bytes = 0;
    counters->current = heap;
    return true;
}

/* False if a counter fell, or is too large to add up. */
static bool find_change(struct recorder *recorder, const struct counter *before,
                        const struct heap_sample *now, struct heap_change *change)
{
    uint64_t rises[] = {
        now->allocated_count - before->allocated_count,
        now->allocated_bytes - before->allocated_bytes,
        now->freed_count - before->freed_count,
        now->freed_bytes - before->freed_bytes,
        now->idle_bytes,
    };
    /* No counter that was accepted is above INT64_MAX, so a fall wraps to a rise that is. */
    uint64_t total = 0;
    for (size_t i = 0; i < COUNT_OF(rises); i++) {
        if (__builtin_add_overflow(total, rises[i], &total))
            return false;
    }
    *change = (struct heap_change){
        before->key.callstack, (int64_t)rises[0], (int64_t)rises[1],
        (int64_t)rises[2],     (int64_t)rises[3], (int64_t)rises[4],
    };
    return recorder_reserve(recorder, total);
}

/* heapprofd forgets a callstack that is all freed and then unused, and leaves it out of the next
 * dump. If another heap keeps its iid alive, it comes back under that, counting from zero. Where
 * packets were lost, its absence proves nothing, and only a counter that fell shows it. */
static bool has_restarted(const struct heap_progress *heap, const struct counter *counter,
                          const struct heap_sample *sample)
{
    if (counter->allocated_count != counter->freed_count ||
        counter->allocated_bytes != counter->freed_bytes)
        return false;
    if (counter->last_dump + 1 >= heap->first_sure_dump)
        return counter->last_dump + 1 < heap->dump_count;
    return heap->dump_count > heap->first_sure_dump ||
           sample->allocated_bytes < counter->allocated_bytes ||
           sample->freed_bytes < counter->freed_bytes;
}

static bool add_sample(struct importer *importer, const struct heap_counters *counters,
                       struct dump *dump, const struct heap_sample *sample, struct counter *counter)
{
    struct counter_key key = counter->key;
    struct heap_progress *heap = counters->current;
    struct counter zero = {.key = key};
    if (!dump->stands_alone && has_restarted(heap, counter, sample))
        *counter = zero;
    counter->last_dump = heap->dump_count;
    const struct counter *base = counter->generation == heap->generation ? counter : &zero;
    const struct counter *shown_before =
        counter->generation + dump->stands_alone >= heap->generation ? counter : &zero;

    struct heap_change change;
    if (!find_change(importer->recorder, base, sample, &change)) {
        uint32_t process = recorder_heap_key(importer->recorder, dump->heap)->process;
        processes_at(importer, process)->health.impossible_entries++;
        return true;
    }
    if (heap->ignores_frees)
        change.freed_count = change.freed_bytes = 0;
    dump->changed |= sample->allocated_count != shown_before->allocated_count ||
                     sample->allocated_bytes != shown_before->allocated_bytes ||
                     sample->idle_bytes != shown_before->idle_bytes || change.freed_count != 0 ||
                     change.freed_bytes != 0;
    *counter = (struct counter){key,
                                sample->allocated_count,
                                sample->allocated_bytes,
                                sample->freed_count,
                                sample->freed_bytes,
                                sample->idle_bytes,
                                heap->generation,
                                heap->dump_count};
    if ((change.allocated_count | change.allocated_bytes | change.freed_count | change.freed_bytes |
         change.idle_bytes) == 0)
        return true;

    heap->sums.allocated_count += change.allocated_count;
    heap->sums.allocated_bytes += change.allocated_bytes;
    heap->sums.idle_bytes += change.idle_bytes;
    return counters->is_repeat || recorder_heap_change(importer->recorder, &change);
}

bool heap_counters_add(struct importer *importer, struct heap_counters *counters, struct dump *dump,
                       const struct heap_sample *samples, size_t count)
{
    enum {
        BATCH = 256
    };
    struct counter_key keys[BATCH];
    uint32_t indexes[BATCH];
    for (size_t first = 0; first < count; first += BATCH) {
        size_t size = count - first < BATCH ? count - first : BATCH;
        const struct heap_sample *batch = &samples[first];
        for (size_t i = 0; i < size; i++)
            keys[i] = (struct counter_key){batch[i].iid, dump->heap, batch[i].callstack};
        if (!table_intern_all(&counters->counters, keys, size, indexes))
            return false;
        for (size_t i = 0; i < size; i++) {
            if (!add_sample(importer, counters, dump, &batch[i],
                            table_at(&counters->counters, indexes[i])))
                return false;
        }
    }
    return true;
}

void heap_counters_end_dump(struct heap_counters *counters, struct dump *dump)
{
    struct heap_progress *heap = counters->current;
    dump->changed |= memcmp(&heap->sums, &heap->sums_before, sizeof heap->sums) != 0;
}
