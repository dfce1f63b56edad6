#include "analysis/groups.h"

struct group_key {
    uint32_t kind;
    uint32_t heap_name;
    uint32_t event;
    uint32_t dump; /* 0 where it does not set profiles apart */
};

bool groups_find(group_array *groups, const struct selection *selection, bool joins_processes)
{
    struct table keys = TABLE_OF_KEYS(struct group_key);
    struct string_pool names = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < selection->choices.count; i++) {
        const struct choice *choice = &selection->choices.items[i];
        struct group_key key = {choice->summary.kind,
                                string_pool_intern(&names, span_of_text(choice->summary.heap)),
                                choice->event, joins_processes ? 0 : choice->last_dump};
        uint32_t group;
        bool is_new;
        ok = key.heap_name != NO_INDEX && table_intern_index(&keys, &key, &group, &is_new) &&
             (!is_new ||
              array_append(groups, (struct group){.kind = choice->summary.kind,
                                                  .heap = choice->summary.heap,
                                                  .event = selection_event(selection, choice)})) &&
             array_append(&groups->items[group].choices, choice);
    }
    table_free(&keys);
    string_pool_free(&names);
    return ok;
}

void groups_free(group_array *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        free(groups->items[i].choices.items);
    free(groups->items);
}
