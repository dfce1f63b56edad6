#include "store/recorder_java.h"

#include "store/java_graphs.h"
#include "store/recorder_parts.h"

static bool find_class(struct recorder *recorder, uint32_t process, const char *name,
                       const char *location, uint32_t *id)
{
    struct java_name_key key = {.process = process};
    bool added;
    return recorder_string(recorder, span_of_text(name), &key.names[0]) &&
           recorder_string(recorder, span_of_text(location), &key.names[1]) &&
           table_intern_index(&recorder->java_classes, &key, id, &added) &&
           (!added || recorder_insert(recorder, STORE_JAVA_CLASSES,
                                      &(struct java_class){process, name, location, ""}));
}

static bool find_field(struct recorder *recorder, uint32_t process, struct java_field field,
                       uint32_t *id)
{
    struct java_name_key key = {.process = process};
    struct java_field_row row = {process, field.owner, field.name, "", ""};
    bool added;
    return recorder_string(recorder, span_of_text(field.owner), &key.names[0]) &&
           recorder_string(recorder, span_of_text(field.name), &key.names[1]) &&
           table_intern_index(&recorder->java_fields, &key, id, &added) &&
           (!added || recorder_insert(recorder, STORE_JAVA_FIELDS, &row));
}

static bool find_label(struct recorder *recorder, struct java_label_row_key key, uint32_t *id)
{
    struct java_label row = {key.java_class, java_root_name(key.root_type), key.is_native};
    bool added;
    return table_intern_index(&recorder->java_labels, &key, id, &added) &&
           (!added || recorder_insert(recorder, STORE_JAVA_LABELS, &row));
}

struct graph_recording {
    struct recorder *recorder;
    uint32_t process;
    const struct java_graph *graph;
};

static bool label_node(void *context, struct java_label_key key, uint32_t *label)
{
    const struct graph_recording *recording = context;
    struct java_type type = {.name = JAVA_FOLDED_FRAME, .location = ""};
    if (key.type != NO_INDEX)
        type = recording->graph->types.items[key.type];
    struct java_label_row_key row = {.root_type = key.root_type, .is_native = key.is_native};
    return find_class(recording->recorder, recording->process, type.name, type.location,
                      &row.java_class) &&
           find_label(recording->recorder, row, label);
}

static bool add_node(void *context, const struct java_node *node)
{
    return recorder_java_node(((struct graph_recording *)context)->recorder, node);
}

static bool keep_graph(const struct graph_recording *recording, bool is_incomplete)
{
    struct recorder *recorder = recording->recorder;
    const struct java_graph *graph = recording->graph;
    struct java_graph_rows rows = {.is_incomplete = is_incomplete};
    bool ok = array_extend_to(&rows.classes, graph->types.count) &&
              array_extend_to(&rows.fields, graph->fields.count);
    for (size_t i = 0; ok && i < graph->types.count; i++) {
        const struct java_type *type = &graph->types.items[i];
        rows.classes.items[i] = NO_INDEX;
        ok = i == JAVA_MISSING_TYPE || find_class(recorder, recording->process, type->name,
                                                  type->location, &rows.classes.items[i]);
    }
    for (size_t i = 0; ok && i < graph->fields.count; i++)
        ok =
            find_field(recorder, recording->process, graph->fields.items[i], &rows.fields.items[i]);
    ok = ok && java_graph_save(recorder->store, recorder->dump_records.key, graph, &rows,
                               recorder->error);
    java_graph_rows_free(&rows);
    return ok;
}

bool recorder_java_graph(struct recorder *recorder, uint32_t process,
                         const struct java_graph *graph, struct java_graph_notes *notes)
{
    struct graph_recording recording = {recorder, process, graph};
    struct java_class_tree tree = {.find_label = label_node,
                                   .add_node = add_node,
                                   .context = &recording,
                                   .bytes_left = INT64_MAX - recorder->heap_total};
    bool ok = java_class_tree_make(&tree, graph, NULL, recorder->workers, recorder->error);
    recorder->heap_total = INT64_MAX - tree.bytes_left;
    notes->folded_objects = tree.folded_objects;
    notes->impossible_sizes = tree.impossible_sizes;
    return ok &&
           (!recorder_keeps_java_graphs(recorder) || keep_graph(&recording, notes->is_incomplete));
}

bool recorder_java_label(struct recorder *recorder, uint32_t process, const char *class_name,
                         enum java_root_type root_type, bool is_native, uint32_t *id)
{
    struct java_label_row_key key = {.root_type = root_type, .is_native = is_native};
    return find_class(recorder, process, class_name, "", &key.java_class) &&
           find_label(recorder, key, id);
}

bool recorder_java_marker(struct recorder *recorder, uint32_t process, const char *text)
{
    struct java_label_row_key key = {.root_type = JAVA_NO_ROOT};
    struct java_node node = {
        .parent = NO_INDEX, .count = 1, .size_bytes = recorder_reserve(recorder, 1)};
    return find_class(recorder, process, text, "", &key.java_class) &&
           find_label(recorder, key, &node.label) && recorder_java_node(recorder, &node);
}
