#include "analysis/ranking.h"

const char *const grouping_words[] = {[BY_SITE] = "site",
                                      [BY_FUNCTION] = "function",
                                      [BY_LIBRARY] = "library",
                                      [BY_THREAD] = "thread",
                                      [BY_PROCESS] = "process",
                                      [BY_OBJECT] = "object",
                                      NULL};

void ranking_init(struct ranking *ranking, struct sites *sites, enum grouping grouping)
{
    *ranking = (struct ranking){.sites = sites, .grouping = grouping};
}

void ranking_free(struct ranking *ranking)
{
    free(ranking->rows.items);
    free(ranking->places.items);
}

/* NULL if memory runs out. */
static struct rank *sum_of(struct ranking *ranking, uint32_t key)
{
    if (!array_extend_to(&ranking->places, (size_t)key + 1))
        return NULL;
    uint32_t *place = &ranking->places.items[key];
    if (*place == 0) {
        if (!array_append(&ranking->rows, (struct rank){.key = key}))
            return NULL;
        *place = (uint32_t)ranking->rows.count;
    }
    return &ranking->rows.items[*place - 1];
}

static bool charge(struct ranking *ranking, uint32_t key, const struct sample *sample)
{
    struct rank *sum = sum_of(ranking, key);
    if (sum)
        add_values(sum->values, sample->values);
    return sum != NULL;
}

/* A skipped Java object adds its bytes to its holder's class, but is no instance of it. */
static bool is_skipped_object(struct ranking *ranking, const struct profile *profile, size_t node)
{
    return profile->nodes.count > 0 && profile->nodes.items[node].parent != NO_INDEX &&
           roles_of_location(&ranking->sites->roles, profile->nodes.items[node].location) ==
               ROLE_SKIPPED;
}

static bool add_by_site(struct ranking *ranking, const struct profile *profile)
{
    index_array sites = {0};
    bool ok = sites_of_samples(ranking->sites, profile, &sites);
    for (size_t i = 0; ok && i < sites.count; i++) {
        struct sample sample = profile->samples.items[i];
        if (is_skipped_object(ranking, profile, i))
            sample.values[VALUE_LIVE_COUNT] = 0;
        ok = charge(ranking, sites.items[i], &sample);
    }
    free(sites.items);
    return ok;
}

/* The sum of the function or the library of one line of a location. NULL if memory runs out. */
static struct rank *sum_at(struct ranking *ranking, uint32_t location, uint32_t line)
{
    const struct dictionary *dictionary = &ranking->sites->trace->dictionary;
    const struct location *row = &dictionary->locations.items[location];
    const struct line *named =
        ranking->grouping == BY_FUNCTION ? &dictionary_lines(dictionary, row)[line] : NULL;
    uint32_t site;
    return sites_of_function(ranking->sites, location, named, &site) ? sum_of(ranking, site) : NULL;
}

/* CPU time is spent in the leaf. Memory is asked for above the allocator, and by a library above
 * the runtime too. */
static struct stack charged_stack(struct ranking *ranking, struct stack stack)
{
    struct roles *roles = &ranking->sites->roles;
    if (ranking->is_perf)
        return stack;
    for (size_t depth = stack.depth; ranking->grouping == BY_LIBRARY && depth > 0; depth--) {
        enum role role = roles_of_location(roles, stack.locations[depth - 1]);
        uint32_t mapping = roles->dictionary->locations.items[stack.locations[depth - 1]].mapping;
        if ((role == ROLE_PROGRAM || role == ROLE_UNNAMED) &&
            roles->libraries[mapping].role == ROLE_PROGRAM)
            return (struct stack){stack.locations, depth};
    }
    return roles_trim(roles, stack);
}

static bool add_by_frame(struct ranking *ranking, const struct sample *sample)
{
    const struct trace *trace = ranking->sites->trace;
    struct stack stack = charged_stack(ranking, trace->stacks.items[sample->stack]);
    int64_t weight = sample->values[ranking->ranked];
    ranking->sample_count++;
    for (size_t at = 0; weight != 0 && at < stack.depth; at++) {
        uint32_t line_count = trace->dictionary.locations.items[stack.locations[at]].line_count;
        for (uint32_t line = 0; line < line_count; line++) {
            struct rank *sum = sum_at(ranking, stack.locations[at], line);
            if (!sum)
                return false;
            if (sum->last_sample != ranking->sample_count)
                sum->cumulative += weight;
            sum->last_sample = ranking->sample_count;
        }
    }
    struct rank *own = sum_at(ranking, stack.locations[stack.depth - 1], 0);
    if (own)
        add_values(own->values, sample->values);
    return own != NULL;
}

static bool add_sample(struct ranking *ranking, const struct sample *sample, uint32_t process)
{
    const struct trace *trace = ranking->sites->trace;
    if (ranking->grouping == BY_THREAD)
        return charge(ranking, sample->thread, sample);
    if (ranking->grouping != BY_PROCESS)
        return add_by_frame(ranking, sample);
    return charge(ranking,
                  ranking->is_perf ? trace->threads.items[sample->thread].row.process : process,
                  sample);
}

bool ranking_add(struct ranking *ranking, const struct profile *profile, uint32_t process)
{
    ranking->ranked = profile->types.items[profile->types.shown].value;
    ranking->is_perf = profile->types.kind == T2P_KIND_PERF;
    add_samples(ranking->totals, profile);

    bool is_by_frame = ranking->grouping == BY_FUNCTION || ranking->grouping == BY_LIBRARY;
    if (ranking->grouping == BY_SITE || ranking->grouping == BY_OBJECT ||
        (is_by_frame && profile->nodes.count > 0))
        return add_by_site(ranking, profile);
    bool ok = true;
    for (size_t i = 0; ok && i < profile->samples.count; i++)
        ok = add_sample(ranking, &profile->samples.items[i], process);
    return ok;
}

/* qsort passes no context, so each entry carries what mostly decides its place. */
struct ordered_rank {
    int64_t order[2];
    const struct rank *rank; /* NULL once its place is filled */
};

static int compare_ranks(const void *a, const void *b)
{
    const struct ordered_rank *left = a, *right = b;
    for (size_t i = 0; i < COUNT_OF(left->order); i++) {
        if (left->order[i] != right->order[i])
            return COMPARE(right->order[i], left->order[i]);
    }
    if (left->rank->cumulative != right->rank->cumulative)
        return COMPARE(right->rank->cumulative, left->rank->cumulative);
    return COMPARE(left->rank->key, right->rank->key);
}

/* Moves the rows along each cycle of the order, so that no second copy of them is needed. */
static void put_in_order(struct rank *rows, struct ordered_rank *ordered, size_t count)
{
    for (size_t start = 0; start < count; start++) {
        struct rank first = rows[start];
        for (size_t at = start, from; ordered[at].rank; at = from) {
            from = (size_t)(ordered[at].rank - rows);
            rows[at] = from == start ? first : rows[from];
            ordered[at].rank = NULL;
        }
    }
}

static struct ordered_rank order_of(const struct ranking *ranking, const struct rank *row)
{
    int64_t own = row->values[ranking->ranked];
    return ranking->sorts_by_total
               ? (struct ordered_rank){{row->cumulative, own}, row}
               : (struct ordered_rank){{own, row->values[VALUE_ALLOCATED_BYTES]}, row};
}

static bool comes_before(const struct ranking *ranking, const struct rank *left,
                         const struct rank *right)
{
    struct ordered_rank orders[] = {order_of(ranking, left), order_of(ranking, right)};
    return compare_ranks(&orders[0], &orders[1]) < 0;
}

/* Puts the first `count` rows in their places, in one pass over the others. */
static void order_first_rows(struct ranking *ranking, size_t count)
{
    struct rank *rows = ranking->rows.items;
    for (size_t i = 1; i < ranking->rows.count; i++) {
        size_t at = i < count ? i : count;
        if (!comes_before(ranking, &rows[i], &rows[at - 1]))
            continue;
        struct rank row = rows[i];
        rows[i] = rows[--at];
        for (; at > 0 && comes_before(ranking, &row, &rows[at - 1]); at--)
            rows[at] = rows[at - 1];
        rows[at] = row;
    }
}

bool ranking_sort(struct ranking *ranking)
{
    enum {
        MOST_INSERTED = 100
    };
    if (ranking->ordered_rows > 0 && ranking->ordered_rows <= MOST_INSERTED) {
        order_first_rows(ranking, ranking->ordered_rows);
        return true;
    }
    struct ordered_rank *ordered = allocate_zeroed(ranking->rows.count, sizeof *ordered);
    if (!ordered)
        return false;
    for (size_t i = 0; i < ranking->rows.count; i++)
        ordered[i] = order_of(ranking, &ranking->rows.items[i]);
    qsort(ordered, ranking->rows.count, sizeof *ordered, compare_ranks);
    put_in_order(ranking->rows.items, ordered, ranking->rows.count);
    free(ordered);
    return true;
}

/* Each function keeps the key of its hottest line. */
static bool merge_lines(struct ranking *ranking)
{
    struct function_row {
        struct site key;
        struct rank hottest;
    };
    struct table merged = TABLE_OF(struct function_row);
    struct rank *rows = ranking->rows.items;
    bool ok = true;
    for (size_t i = 0; ok && i < ranking->rows.count; i++) {
        struct rank row = rows[i];
        struct site site = site_without_line(*sites_at(ranking->sites, row.key));
        uint32_t place;
        bool is_new;
        /* An offset would pass for the place of all the library's samples. */
        ok = table_intern_index(&merged, &site, &place, &is_new) &&
             (site.function != 0 ||
              table_intern_index(&ranking->sites->table, &site, &row.key, NULL));
        if (!ok)
            break;
        struct rank *hottest = &((struct function_row *)table_at(&merged, place))->hottest;
        if (is_new || comes_before(ranking, &row, hottest))
            *hottest = row;
        if (is_new)
            rows[place] = row;
        else
            add_values(rows[place].values, row.values);
        rows[place].key = hottest->key;
    }
    ranking->rows.count = merged.count;
    table_free(&merged);
    return ok;
}

bool ranking_finish(struct ranking *ranking)
{
    static const int64_t zeros[VALUE_COUNT];
    struct rank *rows = ranking->rows.items;
    size_t count = 0;
    for (size_t i = 0; i < ranking->rows.count; i++) {
        if (rows[i].cumulative != 0 || memcmp(rows[i].values, zeros, sizeof zeros) != 0)
            rows[count++] = rows[i];
    }
    ranking->rows.count = count;
    free(ranking->places.items);
    ranking->places = (index_array){0};
    return (!ranking->is_perf || ranking->grouping != BY_SITE || merge_lines(ranking)) &&
           ranking_sort(ranking);
}

struct site_names ranking_names(const struct ranking *ranking, uint32_t key)
{
    const struct trace *trace = ranking->sites->trace;
    if (ranking->grouping != BY_THREAD && ranking->grouping != BY_PROCESS)
        return sites_names(ranking->sites, key);
    const char *name = ranking->grouping == BY_THREAD ? trace->threads.items[key].row.name
                                                      : trace->processes.items[key].row.name;
    return (struct site_names){
        .function = name, .library = "", .file = "", .via = "", .app_frame = ""};
}
