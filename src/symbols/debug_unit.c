#include "symbols/debug_unit.h"

#include <dwarf.h>

#include "symbols/line_program.h"
#include "symbols/source_files.h"

enum {
    MAX_NESTING = 1024,
    MAX_REFERENCES = 16, /* from an entry to the one with its name */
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

/* What is known of one address. */
struct place {
    uint32_t scope;   /* the innermost, or NO_INDEX */
    const char *file; /* NULL until its line is found */
    uint32_t line;
};

struct unit_reader {
    struct unit_job *job;
    struct place *places; /* one for each of the job's addresses */
    size_t unplaced;      /* addresses that no function holds yet */
    ARRAY(struct scope) scopes;
    ARRAY(struct pending_entry) stack;
    struct source_files files;
    bool is_split; /* the entries are in a file that is open only for this job */
    Dwarf_Addr unit_base;
};

static bool is_live(struct code_extent code, uint64_t address)
{
    return address >= code.start && address < code.end;
}

bool next_live_range(struct live_ranges *ranges)
{
    while ((ranges->position = dwarf_ranges(ranges->die, ranges->position, &ranges->base,
                                            &ranges->start, &ranges->end)) > 0) {
        /* A list that sets no base counts from its unit's. Position 1 means that there is no list.
         */
        if (ranges->position > 1 && ranges->base == 0) {
            ranges->start += ranges->unit_base;
            ranges->end += ranges->unit_base;
        }
        if (is_live(ranges->code, ranges->start))
            return true;
    }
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

/* libdw looks for the target of a DWARF 5 reference to the supplement in the wrong file. */
static bool follow_reference(Dwarf_Attribute *reference, bool big_endian, Dwarf_Die *target)
{
    if (reference->form != DW_FORM_ref_sup4 && reference->form != DW_FORM_ref_sup8)
        return dwarf_formref_die(reference, target) != NULL;
    uint64_t offset =
        read_unsigned(reference->valp, reference->form == DW_FORM_ref_sup4 ? 4 : 8, big_endian);
    return dwarf_offdie(dwarf_getalt(dwarf_cu_getdwarf(reference->cu)), offset, target) != NULL;
}

/* What one pass over an entry's attributes finds. */
struct naming_attributes {
    const char *linkage_name, *name;
    Dwarf_Attribute origin; /* its `valp` is NULL if there is none */
};

static int note_attribute(Dwarf_Attribute *attribute, void *context)
{
    struct naming_attributes *found = context;
    unsigned code = attribute->code;
    if (code == DW_AT_linkage_name || code == DW_AT_MIPS_linkage_name)
        found->linkage_name = dwarf_formstring(attribute);
    else if (code == DW_AT_name && !found->name)
        found->name = dwarf_formstring(attribute);
    else if (code == DW_AT_abstract_origin || code == DW_AT_specification)
        found->origin = *attribute;
    return found->linkage_name ? DWARF_CB_ABORT : DWARF_CB_OK;
}

/* "" if it has none, and NULL if memory runs out. */
static const char *function_name(const struct unit_reader *reader, Dwarf_Die die)
{
    struct naming_attributes found = {0};
    for (size_t i = 0; i < MAX_REFERENCES; i++) {
        found.origin.valp = NULL;
        /* Only a pass that reaches the end has checked that the reference lies within the unit. */
        if (dwarf_getattrs(&die, note_attribute, &found, 0) != 1 || !found.origin.valp ||
            !follow_reference(&found.origin, is_big_endian(reader->job->elf), &die))
            break;
    }
    const char *name = found.linkage_name ? found.linkage_name : found.name ? found.name : "";
    return reader->is_split ? arena_copy(reader->job->memory, span_of_text(name)) : name;
}

static bool add_scope(struct unit_reader *reader, Dwarf_Die *die, uint32_t caller)
{
    struct scope scope = {caller, 1, function_name(reader, *die), "", 0};
    if (caller != NO_INDEX) {
        scope.depth += reader->scopes.items[caller].depth;
        Dwarf_Word file, line;
        if (dwarf_read_number(die, DW_AT_call_file, &file))
            scope.call_file = source_files_path(&reader->files, file);
        if (dwarf_read_number(die, DW_AT_call_line, &line))
            scope.call_line = (uint32_t)line;
    }
    return scope.function && scope.call_file && array_append(&reader->scopes, scope);
}

/* Moves the addresses that the entry holds from `caller` to a new scope. `*scope` becomes that,
 * or NO_INDEX if the entry holds none. */
static bool enter_scope(struct unit_reader *reader, Dwarf_Die *die, uint32_t caller,
                        uint32_t *scope)
{
    const struct unit_job *job = reader->job;
    *scope = NO_INDEX;
    struct live_ranges ranges = {.die = die, .code = job->code, .unit_base = reader->unit_base};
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

static bool run_line_program(struct unit_reader *reader, struct line_program *program)
{
    const struct unit_job *job = reader->job;
    size_t next = 0; /* the first position at or after `reached` */
    uint64_t reached = 0;
    for (struct line_range range; line_program_next(program, &range);) {
        if (!is_live(job->code, range.sequence_start))
            continue;
        if (range.row.address != reached)
            next = first_position_from(job, range.row.address);
        for (reached = range.end; next < job->count && address_at(job, next) < reached; next++) {
            struct place *place = &reader->places[next];
            if (place->file)
                continue;
            place->line = (uint32_t)range.row.line;
            place->file = source_files_path(&reader->files, range.row.file);
            if (!place->file)
                return false;
        }
    }
    return true;
}

static bool find_lines(struct unit_reader *reader)
{
    struct unit_job *job = reader->job;
    struct span section = job->sections->of[SECTION_LINE];
    if (!dwarf_hasattr(&job->root, DW_AT_stmt_list))
        return true;
    Dwarf_Word offset;
    struct line_program program = {0};
    if (dwarf_read_number(&job->root, DW_AT_stmt_list, &offset) && offset < section.size)
        line_program_init(&program, span_after(section, (size_t)offset), is_big_endian(job->elf));
    if (!source_files_read(&reader->files, job->elf, job->sections, program.header))
        return false;
    job->met_damage |= !reader->files.files;
    return run_line_program(reader, &program);
}

static bool resolve_address(struct unit_reader *reader, size_t position)
{
    struct unit_job *job = reader->job;
    const struct place *found = &reader->places[position];
    uint32_t at = found->scope, count = 0;
    size_t depth = at == NO_INDEX ? 1 : reader->scopes.items[at].depth;
    struct source_line *lines = arena_allocate(job->memory, depth * sizeof *lines);
    if (!lines)
        return false;
    struct source_line line = {"", found->file ? found->file : "", found->line};
    if (at == NO_INDEX)
        lines[count++] = line;
    while (at != NO_INDEX) {
        const struct scope *scope = &reader->scopes.items[at];
        at = scope->caller;
        /* An inlined call whose name was lost with dwz's file becomes a part of its caller. */
        if (scope->function[0] == '\0' && at != NO_INDEX)
            continue;
        lines[count++] = (struct source_line){scope->function, line.file, line.line};
        line = (struct source_line){"", scope->call_file, scope->call_line};
    }
    job->lookup->results[job->indexes[position]] = (struct address_lines){lines, count, false};
    return true;
}

static bool walk_split_entries(struct unit_reader *reader)
{
    struct unit_job *job = reader->job;
    struct split_unit unit;
    bool ok = split_unit_open(&unit, job->split, &job->root);
    if (ok && unit.root.addr) {
        reader->is_split = true;
        dwarf_lowpc(&job->root, &reader->unit_base);
        ok = walk_entries(reader, &unit.root);
    } else if (ok && dwarf_haschildren(&job->root) > 0) {
        /* -fsplit-dwarf-inlining keeps the inlined calls in the skeleton too. */
        ok = walk_entries(reader, &job->root);
    } else if (ok) {
        job->split_problem =
            arena_printf(job->memory, "inlined calls are missing: %s", unit.problem);
        ok = job->split_problem != NULL;
    }
    split_unit_close(&unit);
    return ok;
}

bool debug_unit_read(struct unit_job *job)
{
    struct unit_reader reader = {
        .job = job,
        .places = allocate_zeroed(job->count, sizeof *reader.places),
        .unplaced = job->count,
        .files.directory = dwarf_read_string(&job->root, DW_AT_comp_dir),
        .files.memory = job->memory,
    };
    if (!reader.places)
        return false;
    for (size_t i = 0; i < job->count; i++)
        reader.places[i].scope = NO_INDEX;
    uint64_t id;
    bool ok = find_lines(&reader) &&
              (split_dwarf_id(&job->root, &id) ? walk_split_entries(&reader)
                                               : walk_entries(&reader, &job->root));
    for (size_t i = 0; ok && i < job->count; i++)
        ok = resolve_address(&reader, i);
    free(reader.places);
    free(reader.scopes.items);
    free(reader.stack.items);
    source_files_free(&reader.files);
    return ok;
}
