#include "symbols/java_index.h"

#include "symbols/text_file.h"

#define CLASS_OBJECT_PREFIX "java.lang.Class<"

struct name_head {
    struct digest key;
    uint32_t first;
};

static bool name_lists_add(struct name_lists *lists, struct span name, size_t item)
{
    struct digest key = digest_of(name.data, name.size);
    bool is_new;
    struct name_head *head = table_intern(&lists->heads, &key, &is_new);
    if (!head)
        return false;
    lists->next[item] = is_new ? NO_INDEX : head->first;
    head->first = (uint32_t)item;
    return true;
}

uint32_t name_lists_first(const struct name_lists *lists, struct span name)
{
    struct digest key = digest_of(name.data, name.size);
    const struct name_head *head = table_find(&lists->heads, &key);
    return head ? head->first : NO_INDEX;
}

struct span element_class(const char *name)
{
    struct span element = span_of_text(name);
    if (span_starts_with(element, CLASS_OBJECT_PREFIX) && drop_ending(&element, ">")) {
        element.data += strlen(CLASS_OBJECT_PREFIX);
        element.size -= strlen(CLASS_OBJECT_PREFIX);
    }
    while (drop_ending(&element, "[]"))
        continue;
    return element;
}

struct span java_owner_of(const char *method_name)
{
    const char *dot = strrchr(method_name, '.');
    return (struct span){(const uint8_t *)method_name, dot ? (size_t)(dot - method_name) : 0};
}

static bool add_frame(struct java_index *index, const char *name, size_t frame)
{
    struct span owner = java_owner_of(name);
    return owner.size == 0 || (name_lists_add(&index->frames_by_owner, owner, frame) &&
                               name_lists_add(&index->frames, span_of_text(name), frame));
}

static struct name_lists name_lists_for(size_t count)
{
    return (struct name_lists){TABLE_OF(struct name_head),
                               allocate_zeroed(count, sizeof(uint32_t))};
}

bool java_index_init(struct java_index *index, const struct frame_table *table)
{
    *index = (struct java_index){
        .frames = name_lists_for(table->frames.count),
        .frames_by_owner = name_lists_for(table->frames.count),
        .classes = name_lists_for(table->classes.count),
        .fields = name_lists_for(table->fields.count),
    };
    bool ok = index->frames.next && index->frames_by_owner.next && index->classes.next &&
              index->fields.next;
    for (size_t i = 0; ok && i < table->frames.count; i++)
        ok = add_frame(index, table->frames.items[i].row.name, i);
    for (size_t i = 0; ok && i < table->classes.count; i++)
        ok = name_lists_add(&index->classes, element_class(table->classes.items[i].row.name), i);
    for (size_t i = 0; ok && i < table->fields.count; i++)
        ok = name_lists_add(&index->fields, span_of_text(table->fields.items[i].owner), i);
    return ok;
}

static void name_lists_free(struct name_lists *lists)
{
    table_free(&lists->heads);
    free(lists->next);
}

void java_index_free(struct java_index *index)
{
    name_lists_free(&index->frames);
    name_lists_free(&index->frames_by_owner);
    name_lists_free(&index->classes);
    name_lists_free(&index->fields);
}
