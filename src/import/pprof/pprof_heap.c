#include "import/pprof/pprof_heap.h"

#include "base/words.h"
#include "import/little_endian.h"
#include "import/sampling.h"
#include "store/recorder_java.h"

enum heap_value {
    ALLOCATED_COUNT,
    ALLOCATED_BYTES,
    LIVE_COUNT,
    LIVE_BYTES,
    IDLE_BYTES,
    HEAP_VALUE_COUNT
};

/* Where each value stands among a sample's, or NO_INDEX. */
struct heap_columns {
    uint32_t of[HEAP_VALUE_COUNT];
};

struct tree_node {
    struct tree_node_key {
        uint32_t parent;
        uint32_t label;
    } key;
    int64_t count;
    int64_t size_bytes;
};

struct location_label {
    uint64_t key;
    uint32_t label;
};

struct java_tree {
    uint32_t process;
    struct table nodes;
    struct table labels;
};

static struct heap_columns find_columns(const struct pprof_file *file)
{
    /* Go's names, Perfetto's, and those of gperftools and jemalloc. */
    static const char *const names[HEAP_VALUE_COUNT][4] = {
        {"alloc_objects", "Total malloc count", "Total count", "Total allocation count"},
        {"alloc_space", "Total malloc size", "Total size", "Total allocation size"},
        {"inuse_objects", "Unreleased malloc count", "Unreleased count", "objects"},
        {"inuse_space", "Unreleased malloc size", "Unreleased size", "space"},
        {"idle_space", "Idle size"},
    };
    struct heap_columns columns;
    for (size_t value = 0; value < HEAP_VALUE_COUNT; value++) {
        columns.of[value] = NO_INDEX;
        for (uint32_t i = 0; i < file->types.count; i++) {
            for (size_t j = 0; j < COUNT_OF(names[value]) && names[value][j]; j++) {
                if (word_is(file->types.items[i].name, names[value][j]))
                    columns.of[value] = i;
            }
        }
    }
    return columns;
}

/* Our profile of a Java heap names its dump, but no heap. */
static bool is_java_heap(const struct pprof_file *file)
{
    return pprof_file_comment(file, "dump: ").data && !pprof_file_comment(file, "heap: ").data;
}

/* Allocations without frees say nothing of what is live, so they are read as events. Only ART's
 * have a heap of their own kind. */
bool pprof_is_heap(const struct pprof_file *file)
{
    struct heap_columns columns = find_columns(file);
    return columns.of[LIVE_BYTES] != NO_INDEX ||
           (columns.of[ALLOCATED_BYTES] != NO_INDEX &&
            (is_java_heap(file) || pprof_file_comment(file, "heap: " ART_HEAP_NAME).data));
}

/* What is live was also allocated, even if the profile does not say so. */
static bool read_change(const struct pprof_samples *samples, const struct heap_columns *columns,
                        struct heap_change *change)
{
    int64_t values[HEAP_VALUE_COUNT];
    for (size_t i = 0; i < HEAP_VALUE_COUNT; i++)
        values[i] = columns->of[i] == NO_INDEX ? 0 : samples->values.items[columns->of[i]];
    if (columns->of[LIVE_BYTES] == NO_INDEX) {
        values[LIVE_COUNT] = values[ALLOCATED_COUNT];
        values[LIVE_BYTES] = values[ALLOCATED_BYTES];
    }
    int64_t count =
        values[values[LIVE_COUNT] > values[ALLOCATED_COUNT] ? LIVE_COUNT : ALLOCATED_COUNT];
    int64_t bytes =
        values[values[LIVE_BYTES] > values[ALLOCATED_BYTES] ? LIVE_BYTES : ALLOCATED_BYTES];
    *change = (struct heap_change){.allocated_count = count,
                                   .allocated_bytes = bytes,
                                   .freed_count = count - values[LIVE_COUNT],
                                   .freed_bytes = bytes - values[LIVE_BYTES],
                                   .idle_bytes = values[IDLE_BYTES]};
    const int64_t amounts[] = {count, bytes, change->freed_count, change->freed_bytes,
                               change->idle_bytes};
    struct recorder *recorder = samples->file->recorder;
    for (size_t i = 0; i < COUNT_OF(amounts); i++) {
        if (!recorder_reserve(recorder, (uint64_t)amounts[i]))
            return sampling_refuse(samples->input, recorder, T2P_ERROR_LIMIT,
                                   "has values that add up to more than the limit of 2^63");
    }
    return true;
}

static bool record_changes(struct pprof_samples *samples, const struct heap_columns *columns)
{
    while (pprof_samples_next(samples)) {
        struct heap_change change;
        uint32_t callstack;
        if (!read_change(samples, columns, &change) ||
            !pprof_samples_callstack(samples, &callstack))
            return false;
        change.callstack = callstack;
        if (!recorder_heap_change(samples->file->recorder, &change))
            return false;
    }
    return true;
}

/* "[native] java.lang.Class [ROOT_STICKY_CLASS]" */
static bool record_label(struct recorder *recorder, uint32_t process, struct span name,
                         uint32_t *id)
{
    static const char native[] = "[native] ";
    bool is_native = span_starts_with(name, native);
    if (is_native)
        name = span_after(name, strlen(native));
    enum java_root_type root = 0;
    for (; root < JAVA_NO_ROOT; root++) {
        struct span shorter = name;
        if (drop_ending(&shorter, "]") && drop_ending(&shorter, java_root_name(root)) &&
            drop_ending(&shorter, " [")) {
            name = shorter;
            break;
        }
    }
    uint32_t string;
    const char *text =
        recorder_string(recorder, name, &string) ? recorder_text(recorder, string) : NULL;
    return text && recorder_java_label(recorder, process, text, root, is_native, id);
}

static bool add_path(struct java_tree *tree, struct pprof_samples *samples,
                     const struct heap_change *change)
{
    struct tree_node *node = NULL;
    for (size_t at = samples->locations.count; at-- > 0;) {
        bool is_new;
        struct location_label *known =
            table_intern(&tree->labels, &samples->locations.items[at], &is_new);
        if (!known || (is_new && !record_label(samples->file->recorder, tree->process,
                                               pprof_file_bare_name(samples->file, known->key),
                                               &known->label)))
            return false;
        struct tree_node_key key = {node ? table_index_of(&tree->nodes, node) : NO_INDEX,
                                    known->label};
        if (!(node = table_intern(&tree->nodes, &key, NULL)))
            return false;
    }
    if (node) {
        node->count += change->allocated_count;
        node->size_bytes += change->allocated_bytes;
    }
    return true;
}

static bool record_java_tree(struct pprof_samples *samples, const struct heap_columns *columns,
                             uint32_t process)
{
    struct java_tree tree = {process, TABLE_OF(struct tree_node), TABLE_OF(struct location_label)};
    bool ok = true;
    for (struct heap_change change; ok && pprof_samples_next(samples);)
        ok = read_change(samples, columns, &change) && add_path(&tree, samples, &change);
    for (size_t i = 0; ok && i < tree.nodes.count; i++) {
        const struct tree_node *node = table_at(&tree.nodes, i);
        ok = recorder_java_node(
            samples->file->recorder,
            &(struct java_node){node->key.parent, node->key.label, node->count, node->size_bytes});
    }
    table_free(&tree.nodes);
    table_free(&tree.labels);
    return ok;
}

/* The number that follows `words` in a comment, or 0. `*before` is what precedes them. */
static int64_t number_after(struct span comment, const char *words, struct span *before)
{
    *before = comment;
    for (size_t at = 0; at < comment.size; at++) {
        struct span rest = span_after(comment, at);
        uint64_t number;
        if (!span_starts_with(rest, words))
            continue;
        rest = span_after(rest, strlen(words));
        before->size = at;
        return parse_number(take_word(&rest), 10, &number) ? clamp_to_signed(number) : 0;
    }
    return 0;
}

bool pprof_record_heap(struct pprof_samples *samples)
{
    const struct pprof_file *file = samples->file;
    struct recorder *recorder = file->recorder;
    struct heap_columns columns = find_columns(file);
    bool is_java = is_java_heap(file);
    struct span name, unused;
    struct dump dump = {.changed = true, .stands_alone = is_java};
    dump.timestamp_ns = number_after(pprof_file_comment(file, "dump: "), ", timestamp ", &unused);
    if (dump.timestamp_ns == 0)
        dump.timestamp_ns = file->time_ns;
    dump.packet_time_ns = dump.timestamp_ns;
    recorder_cover_time(recorder, dump.timestamp_ns);
    dump.sampling_interval_bytes =
        number_after(pprof_file_comment(file, "heap: "), ", sampling interval ", &name);
    if (word_is(file->period_type.unit, "bytes"))
        dump.sampling_interval_bytes = (int64_t)file->period;
    if (!name.data && !is_java)
        name = span_of_text(word_is(file->types.items[0].name, "Total malloc count") ? "libc.malloc"
                                                                                     : "default");

    struct heap_key heap = {.kind = is_java ? T2P_KIND_JAVA_HEAP : T2P_KIND_HEAP};
    uint32_t id;
    /* As dumps of one heap, the profiles of an archive would be added up, and so seem to grow. */
    struct pprof_process process = pprof_process_of_file(file);
    process.generation = (uint32_t)digest_of(file->bytes.data, file->bytes.size).low;
    if (!pprof_process_record(recorder, process, &heap.process) ||
        !recorder_string(recorder, name, &heap.name) || !recorder_heap(recorder, heap, &dump.heap))
        return false;
    if (columns.of[IDLE_BYTES] != NO_INDEX)
        recorder_expect_idle_size(recorder, dump.heap);
    return (is_java ? record_java_tree(samples, &columns, heap.process)
                    : record_changes(samples, &columns)) &&
           recorder_dump(recorder, &dump, &id) &&
           (is_java || columns.of[ALLOCATED_BYTES] != NO_INDEX ||
            recorder_warn(recorder, (struct warning){.process = NO_INDEX, .kinds = T2P_KIND_HEAP},
                          "the profile holds only what is in use, so what was freed is missing "
                          "from the allocated totals"));
}
