#include "analysis/why.h"

#include "analysis/class_search.h"
#include "analysis/titles.h"
#include "base/text.h"

bool why_prepare(struct request *request, struct error *error)
{
    if (!request->class_name || !request->class_name[0])
        return fail(error, T2P_ERROR_USAGE, "why needs the name of a class");
    if (request->filter.focus || request->filter.ignore || request->skips->count > 0)
        return fail(error, T2P_ERROR_USAGE, "--focus, --ignore and --skip do not apply to why");
    filter_need(&request->filter, T2P_KIND_JAVA_HEAP, "why needs a Java heap");
    request->filter = filter_with_last_dump(request->filter);
    return true;
}

enum kinship {
    UNDECIDED,
    UNRELATED,
    THE_CLASS,
    SUBCLASS
};

/* Each type's kinship to the class, or NULL if memory runs out. */
static uint8_t *find_kin(const struct java_graph *graph, struct span class_name)
{
    const struct java_type *types = graph->types.items;
    uint8_t *kin = allocate_zeroed(graph->types.count, 1);
    for (size_t i = 0; kin && i < graph->types.count; i++)
        kin[i] = span_equals(span_of_text(types[i].name), class_name) ? THE_CLASS : UNDECIDED;
    for (uint32_t start = 0; kin && start < graph->types.count; start++) {
        uint32_t top = start;
        while (top != NO_INDEX && kin[top] == UNDECIDED)
            top = types[top].superclass;
        uint8_t found = top == NO_INDEX || kin[top] == UNRELATED ? UNRELATED : SUBCLASS;
        for (uint32_t at = start; at != top; at = types[at].superclass)
            kin[at] = found;
    }
    return kin;
}

/* A dump writes an interface as a class that adds nothing to Object. Primitive fields show only in
 * the size. */
static bool looks_like_interface(const struct java_graph *graph, size_t index)
{
    const struct java_type *type = &graph->types.items[index];
    if (type->field_count > 0 || java_is_array(type->name))
        return false;
    if (type->superclass == NO_INDEX)
        return true;
    const struct java_type *parent = &graph->types.items[type->superclass];
    return strcmp(parent->name, "java.lang.Object") == 0 &&
           type->object_size <= parent->object_size;
}

/* Leaves the types that are shown in set 0. */
static bool choose_types(const struct java_heap *heap, struct why_dump *dump, uint32_t *type_sets)
{
    const struct java_graph *graph = &heap->graph;
    uint8_t *kin = find_kin(graph, dump->class_name);
    if (!kin)
        return false;
    int64_t alive[SUBCLASS + 1] = {0};
    for (size_t object = 0; object < graph->objects.count; object++)
        alive[kin[graph->objects.items[object].type]] +=
            heap->dominators.places[object] != NO_INDEX;
    dump->is_of_subclasses = alive[THE_CLASS] == 0 && alive[SUBCLASS] > 0;
    dump->other_instances = dump->is_of_subclasses ? 0 : alive[SUBCLASS];
    dump->may_be_interface = true;
    for (size_t i = 0; i < graph->types.count; i++) {
        dump->may_be_interface &=
            kin[i] == UNRELATED || (kin[i] == THE_CLASS && looks_like_interface(graph, i));
        bool is_shown = kin[i] == THE_CLASS || (kin[i] == SUBCLASS && dump->is_of_subclasses);
        type_sets[i] = is_shown ? 0 : NO_INDEX;
    }
    free(kin);
    return true;
}

static bool find_paths(struct java_heap *heap, size_t limit, struct why_dump *dump)
{
    uint32_t *type_sets = allocate_zeroed(heap->graph.types.count, sizeof *type_sets);
    bool ok = type_sets && java_heap_find_dominators(heap) && choose_types(heap, dump, type_sets) &&
              root_paths_of_types(&dump->paths, heap, type_sets, limit);
    if (ok)
        dump->alive = retention_of_types(heap, type_sets);
    for (size_t i = 0; i < dump->paths.paths.count; i++) {
        const struct root_path *path = &dump->paths.paths.items[i];
        dump->instances_held[path->strength] += path->sizes.instances;
    }
    dump->may_be_interface &= dump->paths.paths.count == 0;
    dump->is_incomplete = heap->rows.is_incomplete;
    free(type_sets);
    return ok;
}

static bool search_dump(struct why *why, const struct choice *choice, uint32_t index,
                        struct class_search *search, struct error *error)
{
    const struct trace *trace = why->selection.trace;
    struct why_dump dump = {.choice = choice};
    struct java_heap heap;
    bool ok = java_heap_load(&heap, trace, &trace->dumps.items[index], error) &&
              class_search_in(search, &heap.graph, &dump.class_name, error);
    if (ok && dump.class_name.data)
        ok = array_append(&why->dumps, dump) &&
             find_paths(&heap, why->request->limit, &why->dumps.items[why->dumps.count - 1]);
    java_heap_free(&heap);
    return ok;
}

static void judge_dump(struct why *why, const struct why_dump *dump)
{
    /* In a dump that was cut off, a root of unknown type may be garbage. */
    int64_t proven = dump->alive.instances;
    for (size_t i = 0; dump->is_incomplete && i < dump->paths.paths.count; i++) {
        const struct root_path *path = &dump->paths.paths.items[i];
        if (path->root_type == JAVA_ROOT_UNKNOWN && path->strength >= JAVA_HELD_SOFTLY)
            proven -= path->sizes.instances;
    }
    struct buffer title = {0};
    describe_choice(&title, &why->selection, dump->choice);
    const struct threshold *threshold = &why->request->fail_above;
    if (gate_is_exceeded(threshold, proven, 0))
        gate_trip(&why->gate, "%s: %s instance%s of %.*s, which is over --fail-above %s",
                  buffer_text(&title), units_count(dump->alive.instances).text,
                  plural((uint64_t)dump->alive.instances), (int)dump->class_name.size,
                  (const char *)dump->class_name.data, threshold->text);
    else if (dump->is_incomplete)
        gate_doubt(&why->gate, "%s is incomplete; the warnings say why, and how to dump it again",
                   buffer_text(&title));
    else if (dump->may_be_interface)
        gate_doubt(
            &why->gate,
            "%.*s may be an interface, and a dump does not record who implements one; name a "
            "class that implements it",
            (int)dump->class_name.size, (const char *)dump->class_name.data);
    gate_pass(&why->gate);
    why->gate.reason.failed |= title.failed;
    buffer_free(&title);
}

/* A graph that lost its roots is not selected, but may be the one that matters. */
static void doubt_rootless_graphs(struct why *why)
{
    const struct trace *trace = why->selection.trace;
    const struct filter *filter = &why->request->filter;
    for (size_t i = 0; i < trace->heaps.count; i++) {
        const struct trace_heap *heap = &trace->heaps.items[i];
        if (heap->row.kind == T2P_KIND_JAVA_HEAP && filter_keeps_heap(filter, trace, &heap->row) &&
            filter->dump == DUMP_LAST_IF_ANY &&
            trace_dumps(trace, heap)[heap->dump_count - 1].live_count == 0)
            gate_doubt(&why->gate, "the last Java heap of a process has no roots, as the warnings "
                                   "say; choose the process with --pid");
    }
}

bool why_find(struct why *why, const struct trace *trace, const struct request *request,
              struct warnings *warnings, struct error *error)
{
    why->request = request;
    struct class_search search = {.wanted = request->class_name};
    bool ok = request_select(&why->selection, trace, &request->filter, warnings, error);
    for (size_t i = 0; ok && i < why->selection.choices.count; i++) {
        const struct choice *choice = &why->selection.choices.items[i];
        for (uint32_t dump = choice->first_dump; ok && dump <= choice->last_dump; dump++)
            ok = search_dump(why, choice, dump, &search, error);
    }
    ok = ok && (why->dumps.count > 0 || class_search_fail(&search, error));
    class_search_free(&search);
    for (size_t i = 0; ok && request->fail_above.text && i < why->dumps.count; i++)
        judge_dump(why, &why->dumps.items[i]);
    if (ok && request->fail_above.text)
        doubt_rootless_graphs(why);
    return ok && gate_finish(&why->gate, &request->fail_above);
}

void why_free(struct why *why)
{
    for (size_t i = 0; i < why->dumps.count; i++)
        root_paths_free(&why->dumps.items[i].paths);
    free(why->dumps.items);
    selection_free(&why->selection);
    gate_free(&why->gate);
}
