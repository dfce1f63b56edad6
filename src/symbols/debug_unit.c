#include "symbols/debug_unit.h"

#include <dwarf.h>

#include "base/text.h"
#include "symbols/line_program.h"

enum {
    MAX_NESTING = 1024
};

/* A function, or an inlined call, that holds some of the addresses. */
struct scope {
    uint32_t caller; /* the scope that it was inlined into, or NO_INDEX */
    uint32_t depth;  /* 1 for a function */
    const char *function;
    const char *call_file;
    uint32_t call_line;
};

/* An entry whose later siblings are still to be visited. */
struct pending_entry {
    Dwarf_Die die;
    uint32_t scope; /* that encloses it, or NO_INDEX */
};

struct source_path {
    uintptr_t key; /* libdw's own string */
    const char *path;
};

/* What is known of one address. */
struct place {
    uint32_t scope;   /* the innermost, or NO_INDEX */
    const char *file; /* as libdw gives it, or NULL */
    uint32_t line;
};

struct unit_reader {
    struct unit_job *job;
    struct place *places; /* one for each of the job's addresses */
    size_t unplaced;      /* addresses that no function holds yet */
    ARRAY(struct scope) scopes;
    ARRAY(struct pending_entry) stack;
    const char *directory; /* of the compilation, or NULL */
    Dwarf_Files *files;
    struct table paths;
};

static bool is_live(struct code_extent code, uint64_t address)
{
    return address >= code.start && address < code.end;
}

bool next_live_range(struct live_ranges *ranges)
{
    while ((ranges->position = dwarf_ranges(ranges->die, ranges->position, &ranges->base,
                                            &ranges->start, &ranges->end)) > 0)
        if (is_live(ranges->code, ranges->start))
            return true;
    return false;
}

static uint64_t address_at(const struct unit_job *job, size_t position)
{
    return job->lookup->addresses[job->indexes[position]];
}

static size_t first_position_from(const struct unit_job *job, uint64_t address)
{
    size_t low = 0, high = job->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (address_at(job, middle) < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* libdw joins a file to its folder, but a relative folder not to the compilation's. */
static bool is_whole_path(const char *path, const char *directory)
{
    bool has_drive = path[0] != '\0' && path[1] == ':' && (path[2] == '\\' || path[2] == '/');
    if (path[0] == '/' || has_drive || !directory || directory[0] == '\0')
        return true;
    return text_starts_with(path, directory) && path[strlen(directory)] == '/';
}

/* NULL if memory runs out. */
static const char *whole_path(struct unit_reader *reader, const char *path)
{
    if (!path)
        return "";
    uintptr_t key = (uintptr_t)path;
    struct source_path *known = table_intern(&reader->paths, &key, NULL);
    if (!known || known->path)
        return known ? known->path : NULL;
    const char *directory = reader->directory;
    if (is_whole_path(path, directory))
        return known->path = path;
    const char *separator = directory[strlen(directory) - 1] == '/' ? "" : "/";
    return known->path = arena_printf(reader->job->memory, "%s%s%s", directory, separator, path);
}

static const char *function_name(Dwarf_Die *die)
{
    static const unsigned kinds[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        Dwarf_Attribute attribute;
        const char *name = dwarf_formstring(dwarf_attr_integrate(die, kinds[i], &attribute));
        if (name)
            return name;
    }
    return "";
}

static bool read_number(Dwarf_Die *die, unsigned kind, Dwarf_Word *value)
{
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr(die, kind, &attribute), value) == 0;
}

static bool add_scope(struct unit_reader *reader, Dwarf_Die *die, uint32_t caller)
{
    struct scope scope = {caller, 1, function_name(die), "", 0};
    if (caller != NO_INDEX) {
        scope.depth += reader->scopes.items[caller].depth;
        Dwarf_Word file, line;
        if (read_number(die, DW_AT_call_file, &file))
            scope.call_file = whole_path(reader, dwarf_filesrc(reader->files, file, NULL, NULL));
        if (read_number(die, DW_AT_call_line, &line))
            scope.call_line = (uint32_t)line;
    }
    return scope.call_file && array_append(&reader->scopes, scope);
}

/* Moves the addresses that the entry holds from `caller` to a new scope. `*scope` becomes that,
 * or NO_INDEX if the entry holds none. */
static bool enter_scope(struct unit_reader *reader, Dwarf_Die *die, uint32_t caller,
                        uint32_t *scope)
{
    const struct unit_job *job = reader->job;
    *scope = NO_INDEX;
    struct live_ranges ranges = {.die = die, .code = job->code};
    while (next_live_range(&ranges)) {
        for (size_t i = first_position_from(job, ranges.start);
             i < job->count && address_at(job, i) < ranges.end; i++) {
            if (reader->places[i].scope != caller)
                continue;
            *scope = reader->places[i].scope = (uint32_t)reader->scopes.count;
            reader->unplaced -= caller == NO_INDEX;
        }
    }
    return *scope == NO_INDEX || add_scope(reader, die, caller);
}

/* Decides whether the entry's children matter, and which scope encloses them. */
static bool visit_entry(struct unit_reader *reader, Dwarf_Die *die, uint32_t *scope, bool *descend)
{
    switch (dwarf_tag(die)) {
    case DW_TAG_subprogram:
        /* Even a function with no code of its own can hold a lambda or a local class. */
        *descend = !dwarf_hasattr(die, DW_AT_declaration);
        return !*descend || enter_scope(reader, die, NO_INDEX, scope);
    case DW_TAG_inlined_subroutine: {
        bool ok = *scope == NO_INDEX || enter_scope(reader, die, *scope, scope);
        *descend = *scope != NO_INDEX;
        return ok;
    }
    case DW_TAG_lexical_block:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_interface_type:
    case DW_TAG_enumeration_type: /* Rust's have methods */
        *descend = true;
        return true;
    default:
        *descend = false;
        return true;
    }
}

static bool push_children(struct unit_reader *reader, Dwarf_Die *parent, uint32_t scope)
{
    struct pending_entry child = {.scope = scope};
    int status = reader->stack.count < MAX_NESTING ? dwarf_child(parent, &child.die) : -1;
    reader->job->met_damage |= status < 0;
    return status != 0 || array_append(&reader->stack, child);
}

static bool walk_entries(struct unit_reader *reader, Dwarf_Die *root)
{
    bool ok = push_children(reader, root, NO_INDEX);
    while (ok && reader->stack.count > 0) {
        struct pending_entry *top = &reader->stack.items[reader->stack.count - 1];
        struct pending_entry entry = *top;
        if (entry.scope == NO_INDEX && reader->unplaced == 0) {
            reader->stack.count--;
            continue;
        }
        int status = dwarf_siblingof(&entry.die, &top->die);
        reader->job->met_damage |= status < 0;
        if (status != 0)
            reader->stack.count--;
        bool descend;
        ok = visit_entry(reader, &entry.die, &entry.scope, &descend) &&
             (!descend || push_children(reader, &entry.die, entry.scope));
    }
    return ok;
}

static void find_lines_in_table(struct unit_reader *reader)
{
    struct unit_job *job = reader->job;
    for (size_t i = 0; i < job->count; i++) {
        Dwarf_Line *row = dwarf_getsrc_die(&job->root, address_at(job, i));
        int line = 0;
        dwarf_lineno(row, &line);
        reader->places[i].file = dwarf_linesrc(row, NULL, NULL);
        reader->places[i].line = (uint32_t)line;
    }
}

static void find_lines_in_program(struct unit_reader *reader, size_t offset)
{
    const struct unit_job *job = reader->job;
    struct span bytes = {job->line_section.data + offset, job->line_section.size - offset};
    struct line_program program;
    line_program_init(&program, bytes, job->big_endian);
    for (struct line_range range; line_program_next(&program, &range);) {
        if (!is_live(job->code, range.sequence_start))
            continue;
        for (size_t i = first_position_from(job, range.row.address);
             i < job->count && address_at(job, i) < range.end; i++) {
            reader->places[i].file = dwarf_filesrc(reader->files, range.row.file, NULL, NULL);
            reader->places[i].line = (uint32_t)range.row.line;
        }
    }
}

static void find_lines(struct unit_reader *reader)
{
    struct unit_job *job = reader->job;
    Dwarf_Word offset;
    if (!read_number(&job->root, DW_AT_stmt_list, &offset))
        return;
    Dwarf_Lines *rows;
    size_t row_count;
    Dwarf_Addr lowest;
    if (offset >= job->line_section.size || dwarf_getsrclines(&job->root, &rows, &row_count) != 0 ||
        dwarf_getsrcfiles(&job->root, &reader->files, NULL) != 0)
        job->met_damage = true;
    else if (dwarf_lineaddr(dwarf_onesrcline(rows, 0), &lowest) == 0 && !is_live(job->code, lowest))
        find_lines_in_program(reader, (size_t)offset);
    else
        find_lines_in_table(reader);
}

static bool answer_address(struct unit_reader *reader, size_t position)
{
    struct unit_job *job = reader->job;
    const struct place *found = &reader->places[position];
    uint32_t at = found->scope;
    uint32_t count = at == NO_INDEX ? 1 : reader->scopes.items[at].depth;
    struct source_line *lines = arena_allocate(job->memory, count * sizeof *lines);
    struct source_line place = {"", whole_path(reader, found->file), found->line};
    if (!lines || !place.file)
        return false;
    lines[0] = place;
    for (size_t i = 0; at != NO_INDEX; i++) {
        const struct scope *scope = &reader->scopes.items[at];
        lines[i] = (struct source_line){scope->function, place.file, place.line};
        place = (struct source_line){"", scope->call_file, scope->call_line};
        at = scope->caller;
    }
    job->lookup->answers[job->indexes[position]] = (struct answer){lines, count};
    return true;
}

/* With -gsplit-dwarf the entries are in a .dwo file, if libdw finds it, and the lines here. */
static Dwarf_Die entries_root(struct unit_job *job)
{
    uint8_t type;
    Dwarf_Die split;
    if (dwarf_cu_info(job->root.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) != 0 ||
        type != DW_UT_skeleton)
        return job->root;
    job->lacked_entries = !split.addr;
    return split.addr ? split : job->root;
}

bool debug_unit_read(struct unit_job *job)
{
    Dwarf_Attribute attribute;
    struct unit_reader reader = {
        .job = job,
        .places = allocate_zeroed(job->count, sizeof *reader.places),
        .unplaced = job->count,
        .directory = dwarf_formstring(dwarf_attr(&job->root, DW_AT_comp_dir, &attribute)),
        .paths = TABLE_OF(struct source_path),
    };
    if (!reader.places)
        return false;
    for (size_t i = 0; i < job->count; i++)
        reader.places[i].scope = NO_INDEX;
    find_lines(&reader);

    Dwarf_Die root = entries_root(job);
    bool ok = walk_entries(&reader, &root);
    for (size_t i = 0; ok && i < job->count; i++)
        ok = answer_address(&reader, i);
    free(reader.places);
    free(reader.scopes.items);
    free(reader.stack.items);
    table_free(&reader.paths);
    return ok;
}
