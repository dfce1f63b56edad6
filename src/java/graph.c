#include "java/graph.h"

#include "base/text.h"

void java_graph_free(struct java_graph *graph)
{
    free(graph->objects.items);
    free(graph->ids.items);
    free(graph->references.items);
    free(graph->field_lists.items);
    free(graph->roots.items);
    free(graph->types.items);
    free(graph->fields.items);
    table_free(&graph->large_sizes);
    table_free(&graph->registry_sizes);
    table_free(&graph->native_sizes);
    string_pool_free(&graph->text);
    *graph = JAVA_GRAPH_EMPTY;
}

bool java_set_size_in(struct table *sizes, uint32_t object, uint64_t bytes)
{
    struct java_size *size = table_intern(sizes, &object, NULL);
    if (size)
        size->bytes = bytes;
    return size != NULL;
}

bool java_set_shallow_size(struct java_graph *graph, uint32_t object, uint64_t bytes)
{
    bool is_large = bytes >= JAVA_LARGE_SIZE;
    graph->objects.items[object].size = is_large ? JAVA_LARGE_SIZE : (uint32_t)bytes;
    return !is_large || java_set_size_in(&graph->large_sizes, object, bytes);
}

struct java_field_cursor java_fields_of(const struct java_graph *graph, uint32_t object)
{
    const struct java_object *row = &graph->objects.items[object];
    uint32_t list = row->reference_count > 0 ? java_references(graph, object)[-1] : NO_INDEX;
    bool has_fields = graph->types.items[row->type].kind != JAVA_KIND_UNNAMED_REFERENCES;
    return (struct java_field_cursor){
        .listed = list == NO_INDEX ? NULL : &graph->field_lists.items[list],
        .type = has_fields ? row->type : NO_INDEX,
    };
}

/* An object's references are those of its type, then those of the superclass, and so on. */
uint32_t java_next_field(const struct java_graph *graph, struct java_field_cursor *cursor)
{
    uint32_t listed = cursor->listed ? *cursor->listed++ : NO_INDEX;
    if (listed != NO_INDEX)
        return listed;
    for (; cursor->type != NO_INDEX; cursor->place = 0) {
        const struct java_type *type = &graph->types.items[cursor->type];
        if (cursor->place < type->field_count)
            return graph->field_lists.items[type->first_field + cursor->place++];
        cursor->type = type->inherits_from;
    }
    return NO_INDEX;
}

uint32_t java_field_at(const struct java_graph *graph, uint32_t object, uint32_t position)
{
    uint32_t list = java_references(graph, object)[-1];
    if (list != NO_INDEX && graph->field_lists.items[list + position] != NO_INDEX)
        return graph->field_lists.items[list + position];
    if (java_type_of(graph, object)->kind == JAVA_KIND_UNNAMED_REFERENCES)
        return NO_INDEX;
    for (uint32_t at = graph->objects.items[object].type; at != NO_INDEX;
         at = graph->types.items[at].inherits_from) {
        const struct java_type *type = &graph->types.items[at];
        if (position < type->field_count)
            return graph->field_lists.items[type->first_field + position];
        position -= type->field_count;
    }
    return NO_INDEX;
}

uint8_t *java_root_types(const struct java_graph *graph)
{
    uint8_t *types = allocate_zeroed(graph->objects.count, 1);
    if (!types)
        return NULL;
    memset(types, JAVA_NO_ROOT, graph->objects.count);
    for (size_t i = 0; i < graph->roots.count; i++)
        types[graph->roots.items[i].object] = (uint8_t)graph->roots.items[i].type;
    return types;
}

const char *java_root_name(enum java_root_type type)
{
    static const char *const names[JAVA_NO_ROOT + 1] = {
        "ROOT_UNKNOWN",           "ROOT_JNI_GLOBAL",      "ROOT_JNI_LOCAL",    "ROOT_JAVA_FRAME",
        "ROOT_NATIVE_STACK",      "ROOT_STICKY_CLASS",    "ROOT_THREAD_BLOCK", "ROOT_MONITOR_USED",
        "ROOT_THREAD_OBJECT",     "ROOT_INTERNED_STRING", "ROOT_FINALIZING",   "ROOT_DEBUGGER",
        "ROOT_REFERENCE_CLEANUP", "ROOT_VM_INTERNAL",     "ROOT_JNI_MONITOR",  "",
    };
    return names[type];
}

enum java_root_type java_root_named(const char *name)
{
    enum java_root_type type = name[0] ? JAVA_ROOT_UNKNOWN : JAVA_NO_ROOT;
    while (type < JAVA_NO_ROOT && strcmp(name, java_root_name(type)) != 0)
        type++;
    return type;
}

struct span java_described_class(const char *type_name)
{
    static const char prefix[] = "java.lang.Class<";
    if (!text_starts_with(type_name, prefix))
        return (struct span){0};
    struct span rest = span_of_text(type_name + strlen(prefix));
    bool is_closed = rest.size > 0 && rest.data[rest.size - 1] == '>';
    return is_closed ? (struct span){rest.data, rest.size - 1} : (struct span){0};
}

bool java_is_array(const char *type_name)
{
    size_t size = strlen(type_name);
    return size >= 2 && strcmp(type_name + size - 2, "[]") == 0;
}
