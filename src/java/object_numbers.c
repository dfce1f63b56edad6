#include "java/object_numbers.h"

enum {
    ALIGNMENT = 8, /* of objects; any other id works too, in a page of its own */
    PAGE_PLACES = 8192,
    RECENT_PAGES = 8192,
    BATCH = 512,

    /* The arrays may have this many places, and this many more for each object. */
    FREE_PLACES = 8 << 20,
    PLACES_PER_OBJECT = 4,
};

struct page {
    uint64_t key;         /* the id of its first place, plus ALIGNMENT so that it is never 0 */
    uint32_t first_place; /* NO_INDEX if its ids are among the scattered */
};

struct scattered_id {
    uint64_t key;
    uint32_t number; /* plus 1 */
};

static uint32_t place_in_page(uint64_t id)
{
    return (uint32_t)(id / ALIGNMENT % PAGE_PLACES);
}

static uint64_t page_key(uint64_t id)
{
    return id - (uint64_t)place_in_page(id) * ALIGNMENT + ALIGNMENT;
}

void object_numbers_free(struct object_numbers *numbers)
{
    table_free(&numbers->pages);
    free(numbers->recent_pages);
    free(numbers->places.items);
    table_free(&numbers->scattered);
    *numbers = (struct object_numbers){0};
}

static bool start(struct object_numbers *numbers)
{
    numbers->pages = TABLE_OF(struct page);
    numbers->scattered = TABLE_OF(struct scattered_id);
    numbers->recent_pages = allocate_zeroed(RECENT_PAGES, sizeof *numbers->recent_pages);
    return numbers->recent_pages != NULL;
}

static bool find_page(struct object_numbers *numbers, uint64_t key, struct page *found)
{
    bool added;
    struct page *page = table_intern(&numbers->pages, &key, &added);
    if (!page)
        return false;
    if (added) {
        size_t end = numbers->places.count + PAGE_PLACES;
        bool has_room =
            end <= FREE_PLACES + (uint64_t)numbers->count * PLACES_PER_OBJECT && end < NO_INDEX;
        page->first_place = has_room ? (uint32_t)numbers->places.count : NO_INDEX;
        if (has_room && !array_extend_to(&numbers->places, end))
            return false;
    }
    *found = *page;
    return true;
}

/* Leaves each id's place in `places`, or NO_INDEX after adding it to `scattered`. */
static bool find_places(struct object_numbers *numbers, const uint64_t *ids, size_t count,
                        uint32_t *places, uint64_t *scattered, size_t *scattered_count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t key = page_key(ids[i]);
        size_t slot = key / ((uint64_t)PAGE_PLACES * ALIGNMENT) + key * (RECENT_PAGES / ALIGNMENT);
        struct page *page = &numbers->recent_pages[slot % RECENT_PAGES];
        if (page->key != key && !find_page(numbers, key, page))
            return false;
        if (page->first_place == NO_INDEX) {
            places[i] = NO_INDEX;
            scattered[(*scattered_count)++] = ids[i];
        } else {
            places[i] = page->first_place + place_in_page(ids[i]);
            __builtin_prefetch(&numbers->places.items[places[i]], 1);
        }
    }
    return true;
}

static bool add_batch(struct object_numbers *numbers, const uint64_t *ids, size_t count,
                      uint32_t *out)
{
    uint64_t scattered[BATCH];
    uint32_t records[BATCH];
    size_t scattered_count = 0;
    if (!find_places(numbers, ids, count, out, scattered, &scattered_count) ||
        !table_intern_all(&numbers->scattered, scattered, scattered_count, records))
        return false;
    uint32_t given = numbers->count, *places = numbers->places.items;
    const uint32_t *record = records;
    for (size_t i = 0; i < count; i++) {
        uint32_t *number =
            out[i] != NO_INDEX
                ? &places[out[i]]
                : &((struct scattered_id *)table_at(&numbers->scattered, *record++))->number;
        /* New, known and null ids take turns at random, so this does not branch. */
        uint32_t is_new = (*number == 0) & (ids[i] != 0);
        given += is_new;
        *number += is_new * given;
        out[i] = *number - 1;
    }
    numbers->count = given;
    return true;
}

bool object_numbers_add_all(struct object_numbers *numbers, const uint64_t *ids, size_t count,
                            uint32_t *out)
{
    if (!numbers->recent_pages && !start(numbers))
        return false;
    for (size_t at = 0; at < count; at += BATCH) {
        if (!add_batch(numbers, ids + at, count - at < BATCH ? count - at : BATCH, out + at))
            return false;
    }
    return true;
}

uint32_t object_numbers_find(const struct object_numbers *numbers, uint64_t id)
{
    const struct page *page = table_find(&numbers->pages, &(uint64_t){page_key(id)});
    if (!page)
        return NO_INDEX;
    if (page->first_place != NO_INDEX)
        return numbers->places.items[page->first_place + place_in_page(id)] - 1;
    const struct scattered_id *entry = table_find(&numbers->scattered, &id);
    return entry ? entry->number - 1 : NO_INDEX;
}

void object_numbers_list(const struct object_numbers *numbers, uint64_t *ids)
{
    for (size_t i = 0; i < numbers->pages.count; i++) {
        const struct page *page = table_at(&numbers->pages, i);
        for (uint64_t place = 0; page->first_place != NO_INDEX && place < PAGE_PLACES; place++) {
            uint32_t number = numbers->places.items[page->first_place + place];
            if (number != 0)
                ids[number - 1] = page->key - ALIGNMENT + place * ALIGNMENT;
        }
    }
    for (size_t i = 0; i < numbers->scattered.count; i++) {
        const struct scattered_id *entry = table_at(&numbers->scattered, i);
        if (entry->number != 0)
            ids[entry->number - 1] = entry->key;
    }
}
