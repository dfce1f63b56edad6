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

static bool add_frame(struct java_index *index, const char *name, size_t frame)
{
    const char *dot = strrchr(name, '.');
    if (!dot)
        return true;
    struct digest owner = digest_of(name, (size_t)(dot - name));
    return table_intern(&index->frame_classes, &owner, NULL) &&
           name_lists_add(&index->frames, span_of_text(name), frame);
}

bool java_index_init(struct java_index *index, const struct frame_table *table)
{
    *index = (struct java_index){
        .frames.heads = TABLE_OF(struct name_head),
        .frames.next = allocate_zeroed(table->frames.count, sizeof(uint32_t)),
        .classes.heads = TABLE_OF(struct name_head),
        .classes.next = allocate_zeroed(table->classes.count, sizeof(uint32_t)),
        .frame_classes = TABLE_OF_KEYS(struct digest),
    };
    bool ok = index->frames.next && index->classes.next;
    for (size_t i = 0; ok && i < table->frames.count; i++)
        ok = add_frame(index, table->frames.items[i].row.name, i);
    for (size_t i = 0; ok && i < table->classes.count; i++)
        ok = name_lists_add(&index->classes, element_class(table->classes.items[i].row.name), i);
    return ok;
}

void java_index_free(struct java_index *index)
{
    table_free(&index->frames.heads);
    table_free(&index->classes.heads);
    table_free(&index->frame_classes);
    free(index->frames.next);
    free(index->classes.next);
}

bool java_index_has_frames_of(const struct java_index *index, struct span class_name)
{
    struct digest key = digest_of(class_name.data, class_name.size);
    return table_find(&index->frame_classes, &key) != NULL;
}
