#include "profile/dictionary.h"

bool dictionary_init(struct dictionary *dictionary)
{
    *dictionary = (struct dictionary){.functions = TABLE_OF(struct function)};
    uint32_t empty;
    return dictionary_add_text(dictionary, "", &empty);
}

void dictionary_free(struct dictionary *dictionary)
{
    string_pool_free(&dictionary->strings);
    table_free(&dictionary->functions);
    free(dictionary->lines.items);
    free(dictionary->locations.items);
    free(dictionary->mappings.items);
}

bool dictionary_add_text(struct dictionary *dictionary, const char *text, uint32_t *index)
{
    *index = string_pool_intern(&dictionary->strings, span_of_text(text));
    return *index != NO_INDEX;
}

bool dictionary_add_location(struct dictionary *dictionary, uint32_t mapping, uint64_t address,
                             enum annotation annotation)
{
    struct location location = {.address = address,
                                .mapping = mapping,
                                .first_line = (uint32_t)dictionary->lines.count,
                                .annotation = annotation};
    return array_append(&dictionary->locations, location);
}

bool dictionary_add_line(struct dictionary *dictionary, struct function function, uint32_t number)
{
    struct function *interned = table_intern(&dictionary->functions, &function.key, NULL);
    if (!interned)
        return false;
    interned->plain_name = function.plain_name;
    return dictionary_repeat_line(
        dictionary, (struct line){table_index_of(&dictionary->functions, interned), number});
}

bool dictionary_repeat_line(struct dictionary *dictionary, struct line line)
{
    if (!array_append(&dictionary->lines, line))
        return false;
    dictionary->locations.items[dictionary->locations.count - 1].line_count++;
    return true;
}
