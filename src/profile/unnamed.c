#include "profile/unnamed.h"

#include "base/text.h"
#include "profile/builder.h"

/* The mappings of one file. The text is the dictionary's. */
struct library_weight {
    struct library_key {
        uint32_t path;
        uint32_t build_id;
    } key;
    const char *problem;
    double weights[2]; /* of heap samples and of perf samples */
    uint64_t last_sample;
};

struct weighing {
    const struct trace *trace;
    struct table libraries;
    uint32_t *library_of; /* by location; NO_INDEX if it has a name */
    double totals[2];
    uint64_t sample_count;
};

bool mapping_is_anonymous(const char *path)
{
    static const char *const marks[] = {
        "[anon",     "[stack",      "[heap]",  "[JIT ",
        "//anon",    "anon_inode:", "/memfd:", "jit-cache (deleted)",
        "/dev/zero", "/dev/ashmem"};
    bool is_marked = !path[0];
    for (size_t i = 0; !is_marked && i < COUNT_OF(marks); i++)
        is_marked = strstr(path, marks[i]) != NULL;
    return is_marked;
}

static bool index_locations(struct weighing *weighing)
{
    const struct dictionary *dictionary = &weighing->trace->dictionary;
    weighing->library_of = allocate_zeroed(dictionary->locations.count, sizeof(uint32_t));
    for (size_t i = 0; weighing->library_of && i < dictionary->locations.count; i++) {
        const struct location *location = &dictionary->locations.items[i];
        uint32_t function = dictionary_lines(dictionary, location)->function;
        weighing->library_of[i] = NO_INDEX;
        if (location->mapping == NO_INDEX || dictionary_function(dictionary, function)->key.name)
            continue;
        const struct mapped_file *file = &dictionary->mappings.items[location->mapping];
        struct library_key key = {file->path, file->build_id};
        struct library_weight *library = table_intern(&weighing->libraries, &key, NULL);
        if (!library)
            return false;
        const struct named_mapping *named =
            &weighing->trace->names.mappings.items[location->mapping];
        library->problem = !named->problem[0] && named->search == SYMBOLS_FOUND
                               ? "its symbols do not cover these addresses"
                               : named->problem;
        weighing->library_of[i] = table_index_of(&weighing->libraries, library);
    }
    return weighing->library_of != NULL;
}

static void weigh_profile(struct weighing *weighing, const struct profile *profile, bool is_perf)
{
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        double weight = (double)sample->values[is_perf ? VALUE_SAMPLES : VALUE_ALLOCATED_BYTES];
        struct stack stack = weighing->trace->stacks.items[sample->stack];
        weighing->totals[is_perf] += weight;
        weighing->sample_count++;
        for (size_t at = 0; at < stack.depth; at++) {
            uint32_t index = weighing->library_of[stack.locations[at]];
            if (index == NO_INDEX)
                continue;
            struct library_weight *library = table_at(&weighing->libraries, index);
            if (library->last_sample != weighing->sample_count)
                library->weights[is_perf] += weight;
            library->last_sample = weighing->sample_count;
        }
    }
}

/* A heap's last selected dump holds all that it allocated before. */
static bool weigh_selection(struct weighing *weighing, const struct selection *selection,
                            struct error *error)
{
    struct selection cumulative = *selection;
    cumulative.filter.flags &= ~(uint32_t)T2P_PER_INTERVAL;
    struct builder builder;
    bool ok = builder_init(&builder, &cumulative);
    for (size_t i = 0; ok && i < selection->choices.count; i++) {
        const struct choice *choice = &selection->choices.items[i];
        bool is_perf = choice->summary.kind == T2P_KIND_PERF;
        if (!is_perf && (choice->summary.kind != T2P_KIND_HEAP ||
                         choice->last_dump != builder.final_dumps.items[choice->heap]))
            continue;
        struct profile profile = {0};
        ok = builder_build(&builder, choice, &profile, error);
        if (ok)
            weigh_profile(weighing, &profile, is_perf);
        profile_free(&profile);
    }
    builder_free(&builder);
    return ok;
}

static int compare_shares(const void *a, const void *b)
{
    const struct unnamed_library *left = a, *right = b;
    if (left->share != right->share)
        return COMPARE(right->share, left->share);
    int by_path = strcmp(left->path, right->path);
    return by_path != 0 ? by_path : strcmp(left->build_id, right->build_id);
}

static bool list_libraries(const struct weighing *weighing, unnamed_array *libraries)
{
    const struct dictionary *dictionary = &weighing->trace->dictionary;
    for (size_t i = 0; i < weighing->libraries.count; i++) {
        const struct library_weight *weight = table_at(&weighing->libraries, i);
        struct unnamed_library library = {dictionary_text(dictionary, weight->key.path),
                                          dictionary_text(dictionary, weight->key.build_id),
                                          weight->problem, 0, false};
        /* A library that was loaded from memory has a build id, and that finds its file. */
        library.is_anonymous = !library.build_id[0] && mapping_is_anonymous(library.path);
        if (library.is_anonymous)
            library.problem = "";
        for (size_t kind = 0; kind < COUNT_OF(weight->weights); kind++) {
            if (weight->weights[kind] > library.share * weighing->totals[kind])
                library.share = weight->weights[kind] / weighing->totals[kind];
        }
        if (library.share > 0 && !array_append(libraries, library))
            return false;
    }
    array_sort(libraries, compare_shares);
    return true;
}

bool unnamed_libraries_find(const struct selection *selection, unnamed_array *libraries,
                            struct error *error)
{
    struct weighing weighing = {.trace = selection->trace,
                                .libraries = TABLE_OF(struct library_weight)};
    bool ok = index_locations(&weighing) &&
              (weighing.libraries.count == 0 || weigh_selection(&weighing, selection, error)) &&
              list_libraries(&weighing, libraries);
    table_free(&weighing.libraries);
    free(weighing.library_of);
    return ok;
}

/* A problem that has a semicolon gives its own remedy after it. */
static const char *remedy_for(const struct unnamed_library *library)
{
    if (strchr(library->problem, ';'))
        return "";
    return strcmp(library->path, "/kernel") == 0 || text_starts_with(library->path, "[kernel.")
               ? "; give --kallsyms a copy of the device's /proc/kallsyms"
               : "; give --symbols its unstripped or debug file, from the same build";
}

bool unnamed_libraries_warn(const struct selection *selection, struct warnings *warnings,
                            struct error *error)
{
    enum {
        MOST_LISTED = 8
    };
    unnamed_array libraries = {0};
    bool ok = unnamed_libraries_find(selection, &libraries, error);
    size_t files = 0;
    for (size_t i = 0; i < libraries.count; i++) {
        if (!libraries.items[i].is_anonymous)
            libraries.items[files++] = libraries.items[i];
    }
    libraries.count = files;
    for (size_t i = 0; ok && i < libraries.count && i < MOST_LISTED; i++) {
        const struct unnamed_library *library = &libraries.items[i];
        ok = warnings_add(
            warnings, "unnamed frames in %s (on %.1f%% of the stacks by weight%s%s)%s%s%s",
            library->path[0] ? library->path : "a file with no path", 100 * library->share,
            library->build_id[0] ? ", build id " : "", library->build_id,
            library->problem[0] ? ": " : "", library->problem, remedy_for(library));
    }
    if (ok && libraries.count > MOST_LISTED)
        ok = warnings_add(warnings,
                          "unnamed frames in %zu more file%s; `trace_to_text info` lists them",
                          libraries.count - MOST_LISTED, plural(libraries.count - MOST_LISTED));
    free(libraries.items);
    return ok;
}
