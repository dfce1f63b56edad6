/* The tables of a graph's parts are read side by side, so that one graph at a time is in memory. */
#include "database/import_java.h"

#include <inttypes.h>

#include "java/linking.h"
#include "store/java_graphs.h"

enum part {
    SUPERCLASSES,
    OBJECTS,
    ROOTS,
    REFERENCES,
    PART_COUNT
};

struct graph_import {
    struct database_reader *reader;
    struct recorder *recorder;
    struct table_cursor cursors[PART_COUNT];
    uint32_t dump;         /* of the graph at hand; NO_INDEX before the first */
    uint32_t first_object; /* its place among the rows of java_objects */
    uint32_t owner;        /* of the last reference, or NO_INDEX */
    struct java_graph graph;
    struct java_graph_rows rows;
    struct table types; /* the rows of their classes */
    struct table fields;
    struct table roots;
};

static bool take_field(void *context, const struct field_value *row)
{
    struct java_field_row field = {row[0].small, row[1].text, row[2].text, row[3].text,
                                   row[4].text};
    return recorder_row(((struct graph_import *)context)->recorder, STORE_JAVA_FIELDS, &field,
                        NULL);
}

/* The names stay in the tables of classes and fields. */
static bool find_type(struct graph_import *import, uint32_t class, uint32_t *type)
{
    bool is_new;
    return table_intern_index(&import->types, &class, type, &is_new) &&
           (!is_new ||
            (array_append(&import->rows.classes, class) &&
             array_append(&import->graph.types,
                          (struct java_type){.name = "", .location = "", .superclass = NO_INDEX})));
}

static bool find_field(struct graph_import *import, uint32_t row, uint32_t *field)
{
    bool is_new = false;
    *field = NO_INDEX;
    return (row == NO_INDEX || table_intern_index(&import->fields, &row, field, &is_new)) &&
           (!is_new || (array_append(&import->rows.fields, row) &&
                        array_append(&import->graph.fields, (struct java_field){"", ""})));
}

static bool check_dump(struct graph_import *import, const struct field_value *row)
{
    return row[0].small == import->dump ||
           reader_refuse(
               import->reader,
               "rows must come in order of dump_id, and their dump must be in java_graphs");
}

static bool find_object(struct graph_import *import, const struct field_value *id, uint32_t *object)
{
    *object = id->small - import->first_object;
    return id->small >= import->first_object ||
           reader_refuse(import->reader, "it refers to an object of another dump");
}

static bool take_superclass(void *context, const struct field_value *row)
{
    struct graph_import *import = context;
    uint32_t type, superclass;
    if (!check_dump(import, row) || !find_type(import, row[1].small, &type) ||
        !find_type(import, row[2].small, &superclass))
        return false;
    import->graph.types.items[type].superclass = superclass;
    return true;
}

static bool take_object(void *context, const struct field_value *row)
{
    struct graph_import *import = context;
    struct java_graph *graph = &import->graph;
    struct java_object object = {0};
    uint32_t number = (uint32_t)graph->objects.count;
    if (number == JAVA_MAX_OBJECTS)
        return reader_refuse(import->reader, "the dump has more than %" PRIu32 " objects", number);
    return check_dump(import, row) && find_type(import, row[2].small, &object.type) &&
           array_append(&graph->objects, object) &&
           array_append(&graph->ids, (uint64_t)row[1].integer) &&
           java_set_shallow_size(graph, number, (uint64_t)row[3].integer) &&
           (row[4].integer == 0 ||
            java_set_size_in(&graph->native_sizes, number, (uint64_t)row[4].integer));
}

static bool take_root(void *context, const struct field_value *row)
{
    struct graph_import *import = context;
    struct java_root root = {.type = java_root_named(row[2].text)};
    bool is_new;
    if (!check_dump(import, row) || !find_object(import, &row[1], &root.object) ||
        !table_intern(&import->roots, &root.object, &is_new))
        return false;
    if (root.type == JAVA_NO_ROOT || !is_new)
        return reader_refuse(import->reader,
                             is_new ? "root_type is unknown" : "another row has this object_id");
    return array_append(&import->graph.roots, root);
}

static bool start_references(struct graph_import *import, uint32_t owner)
{
    struct java_graph *graph = &import->graph;
    if (import->owner != NO_INDEX && owner < import->owner)
        return reader_refuse(import->reader, "rows must come in order of owner_id");
    import->owner = owner;
    graph->objects.items[owner].first_reference = (uint32_t)graph->references.count + 1;
    return array_append(&graph->references, (uint32_t)graph->field_lists.count);
}

static bool take_reference(void *context, const struct field_value *row)
{
    struct graph_import *import = context;
    struct java_graph *graph = &import->graph;
    const char *strength = row[4].text;
    uint32_t mark = strcmp(strength, DATABASE_WEAK) == 0   ? JAVA_WEAK
                    : strcmp(strength, DATABASE_SOFT) == 0 ? JAVA_SOFT
                                                           : 0;
    if (mark == 0 && strcmp(strength, DATABASE_STRONG) != 0)
        return reader_refuse(import->reader, "strength is none of '%s', '%s' and '%s'",
                             DATABASE_STRONG, DATABASE_SOFT, DATABASE_WEAK);
    if (graph->references.count >= JAVA_MAX_REFERENCES - 1)
        return reader_refuse(import->reader, "the dump has too many references");
    uint32_t owner, target, field;
    if (!check_dump(import, row) || !find_object(import, &row[1], &owner) ||
        !find_object(import, &row[2], &target) || !find_field(import, row[3].small, &field) ||
        (owner != import->owner && !start_references(import, owner)))
        return false;
    graph->objects.items[owner].reference_count++;
    if (mark != 0)
        graph->types.items[graph->objects.items[owner].type].kind =
            mark == JAVA_WEAK ? JAVA_KIND_WEAK_REFERENCE : JAVA_KIND_SOFT_REFERENCE;
    return array_append(&graph->references, target | mark) &&
           array_append(&graph->field_lists, field);
}

static const struct table_reading parts[PART_COUNT] = {
    [SUPERCLASSES] = {DATABASE_JAVA_SUPERCLASSES, .take_row = take_superclass,
                      .fields = {ID_FIELD("dump_id", DUMPS), ID_FIELD("class_id", JAVA_CLASSES),
                                 ID_FIELD("superclass_id", JAVA_CLASSES)},
                      .order = "id"},
    [OBJECTS] = {DATABASE_JAVA_OBJECTS, .take_row = take_object,
                 .fields = {ID_FIELD("dump_id", DUMPS), FIELD("address", INTEGER),
                            ID_FIELD("class_id", JAVA_CLASSES), FIELD("shallow_bytes", AMOUNT),
                            FIELD("native_bytes", AMOUNT)}},
    [ROOTS] = {DATABASE_JAVA_ROOTS, .take_row = take_root,
               .fields = {ID_FIELD("dump_id", DUMPS), ID_FIELD("object_id", JAVA_OBJECTS),
                          FIELD("root_type", TEXT)},
               .order = "id"},
    [REFERENCES] = {DATABASE_JAVA_REFERENCES, .take_row = take_reference,
                    .fields = {ID_FIELD("dump_id", DUMPS), ID_FIELD("owner_id", JAVA_OBJECTS),
                               ID_FIELD("owned_id", JAVA_OBJECTS),
                               OPTIONAL_ID_FIELD("field_id", JAVA_FIELDS), FIELD("strength", TEXT)},
                    .order = "id"},
};

static bool read_parts(struct graph_import *import, int64_t last_dump_id)
{
    bool ok = true;
    for (enum part part = 0; ok && part < PART_COUNT; part++)
        ok = reader_read_up_to(import->reader, &import->cursors[part], last_dump_id, import);
    return ok;
}

static void forget_graph(struct graph_import *import)
{
    java_graph_free(&import->graph);
    java_graph_rows_free(&import->rows);
    table_free(&import->types);
    table_free(&import->fields);
    table_free(&import->roots);
}

static bool take_graph(void *context, const struct field_value *row)
{
    struct graph_import *import = context;
    struct recorder *recorder = import->recorder;
    uint32_t heap = recorder_dump_at(recorder, row[0].small)->heap;
    if (recorder_heap_key(recorder, heap)->kind != T2P_KIND_JAVA_HEAP)
        return reader_refuse(import->reader, "dump_id is a dump of another kind of heap");
    if (import->dump != NO_INDEX && row[0].small <= import->dump)
        return reader_refuse(import->reader, "dump_id must rise from row to row");
    import->dump = row[0].small;
    import->owner = NO_INDEX;
    import->rows.is_incomplete = row[1].small;
    bool ok = find_type(import, NO_INDEX, &(uint32_t){JAVA_MISSING_TYPE}) &&
              array_append(&import->graph.references, NO_INDEX) &&
              read_parts(import, row[0].integer) && java_link(&import->graph) &&
              java_graph_save(recorder->store, import->dump, &import->graph, &import->rows,
                              recorder->error);
    import->first_object += (uint32_t)import->graph.objects.count;
    forget_graph(import);
    return ok;
}

bool import_java_graphs(struct database_reader *reader, struct recorder *recorder)
{
    static const struct table_reading fields = {
        DATABASE_JAVA_FIELDS, .take_row = take_field,
        .fields = {ID_FIELD("process_id", PROCESSES), FIELD("recorded_class", TEXT),
                   FIELD("recorded_name", TEXT), FIELD("deobfuscated_class", TEXT),
                   FIELD("deobfuscated_name", TEXT)}};
    static const struct table_reading graphs = {
        DATABASE_JAVA_GRAPHS, .take_row = take_graph,
        .fields = {ID_FIELD("dump_id", DUMPS), FIELD("is_incomplete", FLAG)}};
    if (reader->version == 1 || !store_keeps_java_graphs(recorder->store))
        return true;
    struct graph_import import = {.reader = reader,
                                  .recorder = recorder,
                                  .dump = NO_INDEX,
                                  .graph = JAVA_GRAPH_EMPTY,
                                  .types = TABLE_OF_KEYS(uint32_t),
                                  .fields = TABLE_OF_KEYS(uint32_t),
                                  .roots = TABLE_OF_KEYS(uint32_t)};
    bool ok = reader_read_table(reader, &fields, &import);
    for (enum part part = 0; ok && part < PART_COUNT; part++)
        ok = reader_open_cursor(reader, &parts[part], &import.cursors[part]);
    ok = ok && reader_read_table(reader, &graphs, &import);
    /* Any row that is left has no graph, and is refused. */
    import.dump = NO_INDEX;
    ok = ok && read_parts(&import, INT64_MAX);
    for (enum part part = 0; part < PART_COUNT; part++)
        ok = reader_close_cursor(reader, &import.cursors[part]) && ok;
    forget_graph(&import);
    return ok;
}
