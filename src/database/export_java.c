#include "database/export_java.h"

#include "profile/java_heap.h"
#include "store/records.h"

bool check_java_tables(const struct row_writer *writer, uint32_t tables)
{
    const uint32_t of_objects = 1U << DATABASE_JAVA_FIELDS | 1U << DATABASE_JAVA_GRAPHS |
                                1U << DATABASE_JAVA_SUPERCLASSES | 1U << DATABASE_JAVA_OBJECTS |
                                1U << DATABASE_JAVA_ROOTS | 1U << DATABASE_JAVA_REFERENCES;
    if (!(tables & of_objects) || java_heaps_are_stored(writer->trace))
        return true;
    for (uint32_t dump = 0; dump < writer->trace->dumps.count; dump++) {
        if (filtered_rows_keep_dump(writer->filtered, dump, T2P_KIND_JAVA_HEAP))
            return fail(writer->error, T2P_ERROR_NO_PROFILE, JAVA_NO_OBJECTS_MESSAGE);
    }
    return true;
}

static bool keeps_process(const struct row_writer *writer, uint32_t process)
{
    return (filter_kinds(writer->filtered->filter) & T2P_KIND_JAVA_HEAP) &&
           filtered_rows_keep_process(writer->filtered, process);
}

static bool keeps_class(const struct row_writer *writer, size_t index)
{
    return keeps_process(writer, writer->trace->names.classes.items[index].row.process);
}

bool write_java_classes(struct row_writer *writer)
{
    for (size_t i = 0; i < writer->trace->names.classes.count; i++) {
        const struct java_class *row = &writer->trace->names.classes.items[i].row;
        const char *name = row->deobfuscated_name[0] ? row->deobfuscated_name : row->name;
        if (keeps_class(writer, i) &&
            !ADD_ROW(writer, id(i), id(row->process), text(name), text(row->name),
                     text(row->deobfuscated_name), text(row->location)))
            return false;
    }
    return true;
}

bool write_java_labels(struct row_writer *writer)
{
    for (size_t i = 0; i < writer->trace->java_labels.count; i++) {
        const struct java_label *row = &writer->trace->java_labels.items[i];
        if (keeps_class(writer, row->java_class) &&
            !ADD_ROW(writer, id(i), id(row->java_class), text(row->root_type),
                     integer(row->is_native)))
            return false;
    }
    return true;
}

bool write_java_nodes(struct row_writer *writer)
{
    const struct trace *trace = writer->trace;
    size_t count = 0;
    bool ok = true;
    for (uint32_t dump = 0; ok && dump < trace->dumps.count; dump++) {
        if (!filtered_rows_keep_dump(writer->filtered, dump, T2P_KIND_JAVA_HEAP))
            continue;
        struct java_nodes nodes =
            java_nodes_of(trace->store, &trace->dumps.items[dump], writer->error);
        size_t first = count;
        for (struct java_node row; ok && java_nodes_next(&nodes, &row); count++)
            ok = ADD_ROW(writer, NEXT_ID, id(dump),
                         id(row.parent == NO_INDEX ? NO_INDEX : first + row.parent), id(row.label),
                         integer(row.count), integer(row.size_bytes));
        ok = java_nodes_end(&nodes) && ok;
    }
    return ok;
}

bool write_java_fields(struct row_writer *writer)
{
    for (size_t i = 0; i < writer->trace->names.fields.count; i++) {
        const struct named_field *row = &writer->trace->names.fields.items[i];
        const char *owner = row->original_owner[0] ? row->original_owner : row->owner;
        const char *name = row->original_name[0] ? row->original_name : row->name;
        if (keeps_process(writer, row->process) &&
            !ADD_ROW(writer, id(i), id(row->process), text(owner), text(name), text(row->owner),
                     text(row->name), text(row->original_owner), text(row->original_name)))
            return false;
    }
    return true;
}

/* One graph on its way into a table. */
struct graph_writer {
    struct row_writer *writer;
    struct java_heap heap;
    uint32_t dump;
    size_t earlier_objects;
};

static bool write_each_graph(struct row_writer *writer, bool (*write)(struct graph_writer *))
{
    const struct trace *trace = writer->trace;
    struct graph_writer out = {.writer = writer};
    bool ok = true;
    for (; ok && java_heaps_are_stored(trace) && out.dump < trace->dumps.count; out.dump++) {
        if (!filtered_rows_keep_dump(writer->filtered, out.dump, T2P_KIND_JAVA_HEAP))
            continue;
        ok = java_heap_load(&out.heap, trace, &trace->dumps.items[out.dump], writer->error) &&
             write(&out);
        out.earlier_objects += out.heap.graph.objects.count;
        java_heap_free(&out.heap);
    }
    return ok;
}

static struct cell object_id(const struct graph_writer *out, uint32_t object)
{
    return integer_if(object != NO_INDEX, (int64_t)(out->earlier_objects + object + 1));
}

static bool write_graph(struct graph_writer *out)
{
    return ADD_ROW(out->writer, NEXT_ID, id(out->dump), integer(out->heap.rows.is_incomplete));
}

static bool write_superclasses(struct graph_writer *out)
{
    const uint32_t *classes = out->heap.rows.classes.items;
    for (size_t i = 0; i < out->heap.graph.types.count; i++) {
        uint32_t superclass = out->heap.graph.types.items[i].superclass;
        if (superclass != NO_INDEX &&
            !ADD_ROW(out->writer, NEXT_ID, id(out->dump), id(classes[i]), id(classes[superclass])))
            return false;
    }
    return true;
}

static struct cell size_cell(uint64_t bytes)
{
    return integer((int64_t)java_add_sizes(0, bytes));
}

/* `above` has the place of each place's dominator. */
static bool write_object(struct graph_writer *out, uint32_t object, const uint32_t *above)
{
    const struct java_graph *graph = &out->heap.graph;
    const struct java_dominators *tree = &out->heap.dominators;
    uint32_t place = tree->places[object];
    bool is_reachable = place != NO_INDEX;
    uint32_t dominator =
        is_reachable && above[place] != NO_INDEX ? tree->order[above[place]].object : NO_INDEX;
    return ADD_ROW(out->writer, object_id(out, object), id(out->dump),
                   address(graph->ids.items[object]),
                   id(out->heap.rows.classes.items[graph->objects.items[object].type]),
                   size_cell(java_shallow_size(graph, object)),
                   size_cell(java_size_in(&graph->native_sizes, object)), integer(is_reachable),
                   object_id(out, dominator),
                   integer_if(is_reachable, is_reachable ? tree->order[place].end - place : 0),
                   integer_if(is_reachable, is_reachable ? java_retained_bytes(tree, place) : 0),
                   integer_if(is_reachable, is_reachable ? java_retained_native(tree, place) : 0));
}

static bool write_objects(struct graph_writer *out)
{
    const struct java_graph *graph = &out->heap.graph;
    uint32_t *above =
        java_heap_find_dominators(&out->heap) ? java_dominator_places(&out->heap.dominators) : NULL;
    bool ok = above != NULL;
    for (uint32_t object = 0; ok && object < graph->objects.count; object++)
        ok = graph->objects.items[object].type == JAVA_MISSING_TYPE ||
             write_object(out, object, above);
    free(above);
    return ok;
}

static bool write_roots(struct graph_writer *out)
{
    for (size_t i = 0; i < out->heap.graph.roots.count; i++) {
        struct java_root root = out->heap.graph.roots.items[i];
        if (!ADD_ROW(out->writer, NEXT_ID, id(out->dump), object_id(out, root.object),
                     text(java_root_name(root.type))))
            return false;
    }
    return true;
}

static bool write_references(struct graph_writer *out)
{
    static const char *const strengths[] = {[JAVA_HELD_WEAKLY] = DATABASE_WEAK,
                                            [JAVA_HELD_SOFTLY] = DATABASE_SOFT,
                                            [JAVA_HELD_STRONGLY] = DATABASE_STRONG};
    const struct java_graph *graph = &out->heap.graph;
    for (uint32_t owner = 0; owner < graph->objects.count; owner++) {
        struct java_field_cursor fields = java_fields_of(graph, owner);
        for (uint32_t i = 0; i < graph->objects.items[owner].reference_count; i++) {
            uint32_t reference = java_references(graph, owner)[i],
                     field = java_next_field(graph, &fields);
            bool is_named = field != NO_INDEX && graph->fields.items[field].name[0];
            if (reference != NO_INDEX &&
                !ADD_ROW(out->writer, NEXT_ID, id(out->dump), object_id(out, owner),
                         object_id(out, java_target(reference)),
                         id(is_named ? out->heap.rows.fields.items[field] : NO_INDEX),
                         text(strengths[java_strength_of(reference)])))
                return false;
        }
    }
    return true;
}

bool write_java_graphs(struct row_writer *writer)
{
    return write_each_graph(writer, write_graph);
}

bool write_java_superclasses(struct row_writer *writer)
{
    return write_each_graph(writer, write_superclasses);
}

bool write_java_objects(struct row_writer *writer)
{
    return write_each_graph(writer, write_objects);
}

bool write_java_roots(struct row_writer *writer)
{
    return write_each_graph(writer, write_roots);
}

bool write_java_references(struct row_writer *writer)
{
    return write_each_graph(writer, write_references);
}
