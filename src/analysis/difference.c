#include "analysis/difference.h"

#include <math.h>

struct span lasting_name(const char *function)
{
    static const char *const endings[] = {" [clone .", " (.",         ".llvm.", ".__uniq.",
                                          ".isra.",    ".constprop.", ".part.", ".lto_priv."};
    struct span name = span_of_text(function);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        const char *found = strstr(function, endings[i]);
        /* Without a number, ".part." is a package of Java's. */
        if (found && (size_t)(found - function) < name.size &&
            (endings[i][0] == ' ' || strspn(found + strlen(endings[i]), "0123456789") > 0))
            name.size = (size_t)(found - function);
    }
    return name;
}

int64_t change_between(int64_t before, int64_t after)
{
    int64_t change;
    if (__builtin_sub_overflow(after, before, &change))
        return after > before ? INT64_MAX : -INT64_MAX;
    return change;
}

int64_t scaled(int64_t value, double scale)
{
    double product = (double)value * scale;
    return fabs(product) < 0x1p63 ? llround(product) : product > 0 ? INT64_MAX : -INT64_MAX;
}

void scale_values(int64_t *values, const double *scales)
{
    for (enum value value = 0; value < VALUE_COUNT; value++)
        values[value] = scaled(values[value], scales[value]);
}

/* A function is the same in a library of another name, as when a program was renamed. */
void site_identity_append(struct buffer *out, const struct site_names *names)
{
    struct span function = lasting_name(names->function);
    buffer_append(out, function.data, function.size);
    const char *const others[] = {"", function.size > 0 ? "" : names->library, names->via,
                                  names->app_frame};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        buffer_append(out, others[i], strlen(others[i]) + 1);
}

static bool add_side(const struct ranking *ranking, enum side side, struct string_pool *identities,
                     change_array *changes)
{
    struct buffer identity = {0};
    index_array lines = {0}; /* by change, the first line that this side gave it */
    bool ok = true;
    for (size_t i = 0; ok && i < ranking->rows.count; i++) {
        const struct rank *row = &ranking->rows.items[i];
        struct site_names names = ranking_names(ranking, row->key);
        names.offset = 0;
        identity.size = 0;
        site_identity_append(&identity, &names);
        uint32_t index =
            identity.failed ? NO_INDEX : string_pool_intern(identities, buffer_span(&identity));
        ok = index != NO_INDEX && array_extend_to(&lines, (size_t)index + 1) &&
             (index < changes->count ||
              array_append(changes, (struct change){.names = names, .order = index}));
        if (!ok)
            break;
        struct change *change = &changes->items[index];
        add_values(change->values[side], row->values);
        /* A row that adds up several lines shows none. */
        if (lines.items[index] != 0 && lines.items[index] != names.line)
            change->names.line = 0;
        lines.items[index] = names.line;
    }
    free(lines.items);
    buffer_free(&identity);
    return ok;
}

static uint64_t size_of_change(const struct change *change, enum value value)
{
    int64_t size = change_between(change->values[BEFORE][value], change->values[AFTER][value]);
    return size < 0 ? -(uint64_t)size : (uint64_t)size;
}

static int compare_changes(const void *a, const void *b)
{
    const struct change *left = a, *right = b;
    for (size_t i = 0; i < COUNT_OF(left->sizes); i++) {
        if (left->sizes[i] != right->sizes[i])
            return COMPARE(right->sizes[i], left->sizes[i]);
    }
    return COMPARE(left->order, right->order);
}

bool difference_find(const struct ranking rankings[SIDE_COUNT], const double *scales,
                     change_array *changes)
{
    struct string_pool identities = {0};
    /* The later side comes first, so that files and lines are today's. */
    bool ok = add_side(&rankings[AFTER], AFTER, &identities, changes) &&
              add_side(&rankings[BEFORE], BEFORE, &identities, changes);
    string_pool_free(&identities);
    size_t kept = 0;
    for (size_t i = 0; i < changes->count; i++) {
        struct change *change = &changes->items[i];
        if (scales)
            scale_values(change->values[BEFORE], scales);
        change->sizes[0] = size_of_change(change, rankings[AFTER].ranked);
        change->sizes[1] = size_of_change(change, VALUE_ALLOCATED_BYTES);
        if (memcmp(change->values[BEFORE], change->values[AFTER], sizeof change->values[0]) != 0)
            changes->items[kept++] = *change;
    }
    changes->count = kept;
    array_sort(changes, compare_changes);
    return ok;
}
