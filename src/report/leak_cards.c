#include "report/leak_cards.h"

enum {
    MOST_LISTED = 40, /* of each behavior */
    MOST_POINTS = 50,
};

void leak_cards_free(struct leak_cards *cards)
{
    for (enum behavior behavior = 0; behavior < BEHAVIOR_COUNT; behavior++)
        free(cards->groups[behavior].listed.items);
}

/* Keeps the group's worst cards, in order. */
static bool consider(struct card_group *group, struct leak_card card)
{
    group->count++;
    size_t place = group->listed.count;
    while (place > 0 && group->listed.items[place - 1].weight < card.weight)
        place--;
    if (place == MOST_LISTED)
        return true;
    if (group->listed.count < MOST_LISTED && !array_append(&group->listed, card))
        return false;
    struct leak_card *at = &group->listed.items[place];
    memmove(at + 1, at, (group->listed.count - 1 - place) * sizeof *at);
    *at = card;
    return true;
}

static bool consider_heap(struct leak_cards *cards, const struct judged_heap *heap,
                          uint32_t dataset)
{
    struct leak_card card = {heap, NULL, rate_rounded(heap->spread.pace.trend.bytes_per_second),
                             dataset};
    bool ok = !spread_is_growing(&heap->spread) || consider(&cards->groups[BEHAVIOR_LEAK], card);
    for (size_t i = 0; ok && i < heap->findings.count; i++) {
        card.finding = &heap->findings.items[i];
        card.weight = finding_weight(card.finding);
        ok = consider(&cards->groups[card.finding->behavior], card);
    }
    return ok;
}

static bool keep_sites(const struct card_group *group, dataset_array *datasets)
{
    for (size_t i = 0; i < group->listed.count; i++) {
        const struct leak_card *card = &group->listed.items[i];
        if (card->finding &&
            !array_append(&datasets->items[card->dataset].kept_sites, card->finding->site))
            return false;
    }
    return true;
}

bool leak_cards_choose(struct leak_cards *cards, struct report_contents *contents)
{
    cards->contents = contents;
    /* By heap, 1 plus its dataset. */
    uint32_t *datasets = allocate_zeroed(contents->trace->heaps.count, sizeof *datasets);
    bool ok = datasets != NULL;
    for (uint32_t i = 0; ok && i < contents->datasets.count; i++) {
        if (contents->datasets.items[i].heap != NO_INDEX)
            datasets[contents->datasets.items[i].heap] = i + 1;
    }
    for (size_t i = 0; ok && i < contents->leak_search.heaps.count; i++) {
        const struct judged_heap *heap = &contents->leak_search.heaps.items[i];
        if (datasets[heap->growth.heap] > 0)
            ok = consider_heap(cards, heap, datasets[heap->growth.heap] - 1);
    }
    for (enum behavior behavior = 0; ok && behavior < BEHAVIOR_COUNT; behavior++)
        ok = keep_sites(&cards->groups[behavior], &contents->datasets);
    free(datasets);
    return ok;
}

/* Each point is the highest of its run of dumps, so that no peak is lost. */
static void write_points(const struct growth *growth, const struct dataset *dataset,
                         const int64_t *live_bytes, struct json *json)
{
    size_t count = growth->dumps.count, point_count = count < MOST_POINTS ? count : MOST_POINTS;
    json_integer(json, "firstBytes", live_bytes[0]);
    json_integer(json, "lastBytes", live_bytes[count - 1]);
    json_begin_array(json, "points");
    for (size_t point = 0, step = 0; point < point_count; point++) {
        size_t highest = point * count / point_count;
        for (size_t at = highest; at < (point + 1) * count / point_count; at++)
            highest = live_bytes[at] >= live_bytes[highest] ? at : highest;
        while (step + 1 < dataset->step_count &&
               dataset->dumps.items[step] < growth->dumps.items[highest].dump)
            step++;
        json_begin_array(json, NULL);
        json_integer(json, NULL, (int64_t)step);
        json_integer(json, NULL, live_bytes[highest]);
        json_end_array(json);
    }
    json_end_array(json);
}

static bool write_spread(const struct leak_card *card, const struct dataset *dataset,
                         struct names *names, struct json *json)
{
    const struct spread *spread = &card->heap->spread;
    uint32_t function = NO_INDEX;
    if (spread->caller != NO_INDEX) {
        struct site_names caller = sites_names(names->caches[0].sites, spread->caller);
        uint32_t frame = frames_find_function(&names->frames, &caller);
        if (frame != NO_INDEX && !names_number_frame(names, frame, &function))
            return false;
    }
    struct buffer note = {0};
    buffer_printf(&note, "%s %s grow together: %.0f%% of the heap's growth",
                  units_count((int64_t)spread->site_count).text,
                  growth_is_native(&card->heap->growth) ? "sites" : "classes", 100 * spread->share);
    json_integer(json, "site", -1);
    json_integer(json, "func", page_number(function));
    json_take_text(json, "note", &note);
    write_points(&card->heap->growth, dataset, spread->live_bytes, json);
    return true;
}

static void write_note(const struct finding *finding, struct json *json)
{
    const struct class_growth *java = finding->java;
    struct buffer note = {0};
    if (finding->behavior == BEHAVIOR_SUSPECT)
        buffer_printf(&note, "Its growth is %s. ", trend_word(finding->pace.trend.kind));
    if (java)
        buffer_printf(
            &note, "%s → %s instances, which retain %s. ", units_count(java->before.instances).text,
            units_count(java->after.instances).text, units_bytes(java->after.retained_bytes).text);
    if (java && java->path) {
        buffer_append_text(&note, "Held by ");
        root_path_append(&note, java->path);
    }
    json_take_text(json, "note", &note);
}

static bool write_finding(const struct leak_card *card, const struct dataset *dataset,
                          struct names *names, struct json *json)
{
    const struct growth *growth = &card->heap->growth;
    const struct finding *finding = card->finding;
    struct site_names site = sites_names(names->caches[0].sites, finding->site);
    int64_t *live_bytes = allocate_zeroed(growth->dumps.count, sizeof *live_bytes);
    uint32_t number;
    bool ok = live_bytes && names_number_site(names, &site, &number);
    if (ok) {
        json_integer(json, "site", number);
        json_integer(json, "func", -1);
        write_note(finding, json);
        growth_expand(growth, growth_series(growth, finding->series), live_bytes);
        write_points(growth, dataset, live_bytes, json);
    }
    free(live_bytes);
    return ok;
}

static bool write_group(const struct leak_cards *cards, enum behavior behavior, struct names *names,
                        struct json *json)
{
    static const char *const keys[BEHAVIOR_COUNT] = {
        [BEHAVIOR_LEAK] = "leak",           [BEHAVIOR_SUSPECT] = "suspect",
        [BEHAVIOR_TRANSIENT] = "transient", [BEHAVIOR_ONE_TIME] = "oneTime",
        [BEHAVIOR_CHURN] = "churn",
    };
    const struct card_group *group = &cards->groups[behavior];
    bool ok = true;
    json_begin_object(json, keys[behavior]);
    json_integer(json, "count", (int64_t)group->count);
    json_begin_array(json, "listed");
    for (size_t i = 0; ok && i < group->listed.count; i++) {
        const struct leak_card *card = &group->listed.items[i];
        const struct dataset *dataset = &cards->contents->datasets.items[card->dataset];
        json_begin_object(json, NULL);
        json_integer(json, "dataset", card->dataset);
        json_integer(json, "weight", card->weight);
        ok = (card->finding ? write_finding : write_spread)(card, dataset, names, json);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
    return ok;
}

static void write_lines(const struct warnings *lines, struct json *json)
{
    for (size_t i = 0; warnings_at(lines, i); i++)
        json_text(json, NULL, warnings_at(lines, i));
}

bool leak_cards_write(const struct leak_cards *cards, struct names *names, struct json *json)
{
    static const char *const verdicts[] = {[CONCLUSION_NO_LEAK] = "none",
                                           [CONCLUSION_CANNOT_TELL] = "unknown",
                                           [CONCLUSION_LEAK] = "leak"};
    const struct leak_search *search = &cards->contents->leak_search;
    if (!cards->contents->has_leak_search) {
        json_null(json, "leaks");
        return true;
    }
    json_begin_object(json, "leaks");
    json_text(json, "verdict", verdicts[search->conclusion]);
    json_begin_array(json, "doubts");
    /* With no heap judged, the reasons for that say it all. */
    if (search->heaps.count > 0)
        write_lines(&search->doubts, json);
    write_lines(&search->unjudged, json);
    json_end_array(json);
    json_begin_object(json, "findings");
    bool ok = true;
    for (enum behavior behavior = 0; ok && behavior < BEHAVIOR_COUNT; behavior++)
        ok = write_group(cards, behavior, names, json);
    json_end_object(json);
    json_end_object(json);
    return ok;
}
