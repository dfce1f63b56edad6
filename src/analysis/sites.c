#include "analysis/sites.h"

#include <inttypes.h>

#include "analysis/short_names.h"
#include "base/text.h"

_Static_assert(sizeof(struct site) == sizeof(uint64_t) + 6 * sizeof(uint32_t),
               "sites are hashed as bytes, so they must have no padding");

/* What names a location's site. Finding it takes four steps through memory. */
struct named_place {
    uint32_t function, library, file, line;
};

/* Files of one name are one library, since a table could not tell them apart. */
static bool name_libraries(struct sites *sites)
{
    const struct dictionary *dictionary = &sites->trace->dictionary;
    struct buffer name = {0};
    bool ok = string_pool_intern(&sites->library_names, span_of_text("")) != NO_INDEX;
    for (size_t i = 0; ok && i < dictionary->mappings.count; i++) {
        name.size = 0;
        short_library_append(&name,
                             dictionary_text(dictionary, dictionary->mappings.items[i].path));
        sites->libraries[i] = string_pool_intern(&sites->library_names, buffer_span(&name));
        ok = !name.failed && sites->libraries[i] != NO_INDEX;
    }
    buffer_free(&name);
    return ok;
}

bool sites_init(struct sites *sites, const struct trace *trace, skip_patterns *skips)
{
    *sites = (struct sites){
        .trace = trace,
        .table = TABLE_OF_KEYS(struct site),
        .libraries = allocate_zeroed(trace->dictionary.mappings.count, sizeof *sites->libraries),
        .of_callstack = allocate_zeroed(trace->stacks.count, sizeof *sites->of_callstack),
        .of_line = allocate_zeroed(trace->dictionary.lines.count, sizeof *sites->of_line),
        .of_mapping = allocate_zeroed(trace->dictionary.mappings.count, sizeof *sites->of_mapping),
        .of_location =
            allocate_zeroed(trace->dictionary.locations.count, sizeof *sites->of_location),
    };
    return roles_init(&sites->roles, &trace->dictionary, skips) && sites->of_callstack &&
           sites->of_line && sites->of_mapping && sites->of_location && sites->libraries &&
           name_libraries(sites);
}

void sites_free(struct sites *sites)
{
    roles_free(&sites->roles);
    table_free(&sites->table);
    string_pool_free(&sites->library_names);
    free(sites->libraries);
    free(sites->of_callstack);
    free(sites->of_line);
    free(sites->of_mapping);
    free(sites->of_location);
}

static const struct location *location_at(const struct sites *sites, uint32_t location)
{
    return &sites->trace->dictionary.locations.items[location];
}

static uint32_t library_of(const struct sites *sites, uint32_t location)
{
    return sites->libraries[location_at(sites, location)->mapping];
}

static const struct library_traits *traits_of(const struct sites *sites, uint32_t location)
{
    return &sites->roles.libraries[location_at(sites, location)->mapping];
}

static const struct function *naming_function(struct sites *sites, uint32_t location)
{
    return dictionary_function(&sites->trace->dictionary,
                               roles_naming_line(&sites->roles, location)->function);
}

/* How well a frame would serve as a site; the first of the best is taken. */
enum fitness {
    FIT_PROFILER,
    FIT_UNNAMED_RUNTIME,
    FIT_KERNEL,
    FIT_ALLOCATOR,
    FIT_RUNTIME,
    FIT_JAVA_RUNTIME,
    FIT_SKIPPED,
    FIT_UNNAMED,
    FIT_PROGRAM,
};

static enum fitness fitness_of(struct sites *sites, uint32_t location)
{
    static const enum fitness of_role[] = {
        [ROLE_PROGRAM] = FIT_PROGRAM,     [ROLE_PROFILER] = FIT_PROFILER,
        [ROLE_ALLOCATOR] = FIT_ALLOCATOR, [ROLE_RUNTIME] = FIT_RUNTIME,
        [ROLE_SKIPPED] = FIT_SKIPPED,     [ROLE_UNNAMED] = FIT_UNNAMED,
    };
    enum role role = roles_of_location(&sites->roles, location);
    if (roles_is_kernel(&sites->roles, location))
        return FIT_KERNEL;
    if (role == ROLE_RUNTIME && roles_is_java_runtime(&sites->roles, location))
        return FIT_JAVA_RUNTIME;
    return role == ROLE_UNNAMED && traits_of(sites, location)->role == ROLE_RUNTIME
               ? FIT_UNNAMED_RUNTIME
               : of_role[role];
}

static struct site site_at_line(struct sites *sites, uint32_t location, const struct line *line)
{
    const struct function *function =
        dictionary_function(&sites->trace->dictionary, line->function);
    const struct mapped_file *file =
        &sites->trace->dictionary.mappings.items[location_at(sites, location)->mapping];
    if (function->plain_name == 0)
        return (struct site){.library = library_of(sites, location),
                             .offset = location_at(sites, location)->address - file->start +
                                       file->file_offset};
    /* One Java method runs from several files, as ART compiles it. */
    return (struct site){
        .function = function->plain_name,
        .library = roles_is_java(&sites->roles, location) ? 0 : library_of(sites, location),
        .file = function->key.file,
        .line = line->number};
}

static struct site site_at(struct sites *sites, uint32_t location)
{
    struct named_place *place = &sites->of_location[location];
    if (place->function != 0)
        return (struct site){.function = place->function,
                             .library = place->library,
                             .file = place->file,
                             .line = place->line};
    struct site site = site_at_line(sites, location, roles_naming_line(&sites->roles, location));
    *place = (struct named_place){site.function, site.library, site.file, site.line};
    return site;
}

/* Of the frames from `first` to the leaf: a program's library says more than the kernel, and that
 * more than the C library. */
static uint32_t library_passed(struct sites *sites, struct stack stack, size_t first)
{
    uint32_t library = 0;
    for (size_t at = stack.depth; at-- > first;) {
        enum fitness fitness = fitness_of(sites, stack.locations[at]);
        if (fitness == FIT_UNNAMED)
            return library_of(sites, stack.locations[at]);
        if (library == 0 && (fitness == FIT_KERNEL || fitness == FIT_UNNAMED_RUNTIME))
            library = library_of(sites, stack.locations[at]);
    }
    return library;
}

/* Nothing if the site, at `own_at`, is the app's code itself. */
static uint32_t app_frame_above(struct sites *sites, struct stack stack, size_t own_at)
{
    for (size_t at = own_at + 1; sites->roles.has_java && at-- > 0;) {
        if (roles_is_app_java(&sites->roles, stack.locations[at]))
            return at == own_at ? 0 : site_at(sites, stack.locations[at]).function;
    }
    return 0;
}

static struct site site_of_stack(struct sites *sites, struct stack whole)
{
    struct stack stack = roles_end_at_allocator(&sites->roles, whole);
    size_t best_at = stack.depth - 1;
    enum fitness best = FIT_PROFILER;
    for (size_t at = stack.depth; best != FIT_PROGRAM && at-- > 0;) {
        enum fitness fitness = fitness_of(sites, stack.locations[at]);
        if (fitness > best) {
            best = fitness;
            best_at = at;
        }
    }
    struct site site = site_at(sites, stack.locations[best_at]);
    site.via = library_passed(sites, stack, best_at + 1);
    uint32_t leaf = whole.locations[whole.depth - 1];
    if (site.via == 0 && stack.depth < whole.depth && roles_is_kernel(&sites->roles, leaf))
        site.via = library_of(sites, leaf);
    site.app_frame = app_frame_above(sites, stack, best_at);
    return site;
}

bool sites_of_callstack(struct sites *sites, uint32_t callstack, uint32_t *site)
{
    if (sites->of_callstack[callstack] == 0) {
        struct site found = site_of_stack(sites, sites->trace->stacks.items[callstack]);
        if (!table_intern_index(&sites->table, &found, site, NULL))
            return false;
        sites->of_callstack[callstack] = *site + 1;
    }
    *site = sites->of_callstack[callstack] - 1;
    return true;
}

/* Objects of a skipped class count for the class that holds them. */
static bool add_java_sites(struct sites *sites, const struct profile *profile, index_array *of_node)
{
    const struct trace *trace = sites->trace;
    for (size_t i = 0; i < profile->nodes.count; i++) {
        struct stack_node node = profile->nodes.items[i];
        const struct function *function = naming_function(sites, node.location);
        bool is_native =
            trace->java_labels.items[node.location - trace->first_java_location].is_native;
        struct site site = {.function = is_native ? function->key.name : function->plain_name};
        if (node.parent != NO_INDEX &&
            roles_of_location(&sites->roles, node.location) == ROLE_SKIPPED)
            of_node->items[i] = of_node->items[node.parent];
        else if (!table_intern_index(&sites->table, &site, &of_node->items[i], NULL))
            return false;
    }
    return true;
}

/* In batches, so that the table's cache misses overlap. */
bool sites_prepare_callstacks(struct sites *sites, const sample_array *samples)
{
    enum {
        BATCH = 256,
        STACKS_AHEAD = 8
    };
    const struct stack *stacks = sites->trace->stacks.items;
    if (samples->count > sites->trace->dictionary.functions.count)
        roles_work_out_all(&sites->roles);
    struct site found[BATCH];
    uint32_t callstacks[BATCH] = {0}, indexes[BATCH];
    for (size_t next = 0; next < samples->count;) {
        size_t count = 0;
        for (; next < samples->count && count < BATCH; next++) {
            callstacks[count] = samples->items[next].stack;
            count += sites->of_callstack[callstacks[count]] == 0;
        }
        for (size_t i = 0; i < count; i++) {
            if (i + STACKS_AHEAD < count) {
                struct stack ahead = stacks[callstacks[i + STACKS_AHEAD]];
                __builtin_prefetch(ahead.locations + ahead.depth - 1);
            }
            found[i] = site_of_stack(sites, stacks[callstacks[i]]);
        }
        if (!table_intern_all(&sites->table, found, count, indexes))
            return false;
        for (size_t i = 0; i < count; i++)
            sites->of_callstack[callstacks[i]] = indexes[i] + 1;
    }
    return true;
}

bool sites_of_samples(struct sites *sites, const struct profile *profile, index_array *of_sample)
{
    of_sample->count = 0;
    if (!array_extend_to(of_sample, profile->samples.count))
        return false;
    /* A Java heap has one sample for each node, in their order. */
    if (profile->nodes.count > 0)
        return add_java_sites(sites, profile, of_sample);
    if (!sites_prepare_callstacks(sites, &profile->samples))
        return false;
    for (size_t i = 0; i < profile->samples.count; i++)
        of_sample->items[i] = sites->of_callstack[profile->samples.items[i].stack] - 1;
    return true;
}

bool sites_of_line(struct sites *sites, uint32_t location, const struct line *line, uint32_t *site)
{
    struct site found = site_at_line(sites, location, line);
    return table_intern_index(&sites->table, &found, site, NULL);
}

bool sites_of_function(struct sites *sites, uint32_t location, const struct line *line,
                       uint32_t *site)
{
    const struct dictionary *dictionary = &sites->trace->dictionary;
    uint32_t *known = line ? &sites->of_line[line - dictionary->lines.items]
                           : &sites->of_mapping[location_at(sites, location)->mapping];
    if (*known == 0) {
        struct site names = {0};
        if (line)
            names.function = dictionary_function(dictionary, line->function)->plain_name;
        if (!line || !roles_is_java(&sites->roles, location))
            names.library = library_of(sites, location);
        if (!table_intern_index(&sites->table, &names, site, NULL))
            return false;
        *known = *site + 1;
    }
    *site = *known - 1;
    return true;
}

struct site_names sites_names(const struct sites *sites, uint32_t site)
{
    const struct dictionary *dictionary = &sites->trace->dictionary;
    const struct site *row = sites_at(sites, site);
    return (struct site_names){
        .function = dictionary_text(dictionary, row->function),
        .library = string_pool_text(&sites->library_names, row->library),
        .file = dictionary_text(dictionary, row->file),
        .via = string_pool_text(&sites->library_names, row->via),
        .app_frame = dictionary_text(dictionary, row->app_frame),
        .line = row->line,
        .offset = row->offset,
    };
}

void site_append(struct buffer *out, const struct site_names *site)
{
    if (site->function[0])
        buffer_append_text(out, site->function);
    else if (site->library[0] == '[')
        buffer_append_text(out, site->library);
    else
        buffer_printf(out, "[%s]", site->library[0] ? site->library : "unknown");
    if (site->offset > 0)
        buffer_printf(out, "+0x%" PRIx64, site->offset);
    if (site->file[0])
        buffer_printf(out, " at %s", text_base_name(site->file));
    if (site->line > 0)
        buffer_printf(out, ":%" PRIu32, site->line);
    if (site->shows_library && site->function[0] && site->library[0])
        buffer_printf(out, " in %s", site->library);
    if (site->via[0])
        buffer_printf(out, " via %s", site->via);
    if (site->app_frame[0])
        buffer_printf(out, " from %s", site->app_frame);
}
