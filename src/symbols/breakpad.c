#include "symbols/breakpad.h"

#include "symbols/nearest.h"

enum {
    PUBLIC_REACH = 0xffff, /* a PUBLIC record has no size */
    MAX_INLINE_DEPTH = 1024,
    LOWEST_LOAD_ADDRESS = 0x10000, /* Linux maps nothing below it */
};

#define NO_FILE UINT64_MAX

struct numbered_name {
    uint64_t key;
    const char *name;
};

struct inlined_call_key {
    uint32_t address; /* an index into the lookup */
    uint32_t depth;   /* 0 is a call by the FUNC itself */
};

struct inlined_call {
    struct inlined_call_key key;
    uint64_t function_start; /* of the FUNC that it belongs to */
    uint64_t line, file, origin;
};

struct breakpad_reader {
    struct text_file *file;
    struct lookup *lookup;
    bool seen_module;
    bool has_old_inlines;    /* at first an INLINE_ORIGIN had a file, and an INLINE had none */
    uint64_t function_start; /* of the last FUNC */
    struct nearest functions, publics, lines;
    struct table files, origins, calls;
};

static bool take_number(struct span *rest, unsigned base, uint64_t *value)
{
    return parse_number(take_word(rest), base, value);
}

static bool take_file_number(struct span *rest, uint64_t *value)
{
    struct span word = take_word(rest);
    *value = NO_FILE;
    return word_is(word, "-1") || parse_number(word, 10, value);
}

static bool read_numbered_name(struct breakpad_reader *reader, struct table *names,
                               struct span rest, struct error *error)
{
    uint64_t number;
    if (!take_number(&rest, 10, &number))
        return text_file_reject(reader->file, "expected a decimal number and a name", error);
    struct span name = rest;
    uint64_t file;
    if (names == &reader->origins && take_file_number(&name, &file) && name.size > 0) {
        reader->has_old_inlines = true;
        rest = name;
    }
    struct numbered_name *entry = table_intern(names, &number, NULL);
    if (entry)
        entry->name = arena_copy(&reader->lookup->memory, rest);
    return entry && entry->name;
}

/* Reads "[m] address [size] parameter_size name". */
static bool parse_symbol(struct span rest, bool has_size, struct code_record *symbol)
{
    struct span address = take_word(&rest);
    if (word_is(address, "m"))
        address = take_word(&rest);
    uint64_t parameter_size;
    bool ok = parse_number(address, 16, &symbol->start) &&
              (!has_size || take_number(&rest, 16, &symbol->size)) &&
              take_number(&rest, 16, &parameter_size);
    symbol->name = rest;
    symbol->rank = symbol->size;
    return ok;
}

static bool read_function(struct breakpad_reader *reader, struct span rest, struct error *error)
{
    struct code_record symbol = {0};
    if (!parse_symbol(rest, true, &symbol))
        return text_file_reject(
            reader->file, "expected \"FUNC [m] address size parameter_size name\", in hex", error);
    reader->function_start = symbol.start;
    return nearest_offer(&reader->functions, &symbol);
}

static bool read_public(struct breakpad_reader *reader, struct span rest, struct error *error)
{
    struct code_record symbol = {.size = PUBLIC_REACH};
    if (!parse_symbol(rest, false, &symbol))
        return text_file_reject(
            reader->file, "expected \"PUBLIC [m] address parameter_size name\", in hex", error);
    return nearest_offer(&reader->publics, &symbol);
}

static bool read_source_line(struct breakpad_reader *reader, struct span rest, struct error *error)
{
    struct code_record line = {0};
    if (!take_number(&rest, 16, &line.start) || !take_number(&rest, 16, &line.size) ||
        !take_number(&rest, 10, &line.line) || !take_file_number(&rest, &line.file))
        return text_file_reject(
            reader->file, "expected a hex address and size, then a decimal line and file", error);
    return line.size == 0 || nearest_offer(&reader->lines, &line);
}

static bool add_call(struct breakpad_reader *reader, struct inlined_call call, uint64_t start,
                     uint64_t size)
{
    const struct lookup *lookup = reader->lookup;
    for (size_t i = lookup_first_from(lookup, start);
         i < lookup->count && lookup->addresses[i] - start < size; i++) {
        call.key.address = (uint32_t)i;
        struct inlined_call *entry = table_intern(&reader->calls, &call.key, NULL);
        if (!entry)
            return false;
        *entry = call;
    }
    return true;
}

static bool read_inline(struct breakpad_reader *reader, struct span rest, struct error *error)
{
    struct inlined_call call = {.function_start = reader->function_start, .file = NO_FILE};
    uint64_t depth, start, size;
    bool sound = take_number(&rest, 10, &depth) && take_number(&rest, 10, &call.line) &&
                 (reader->has_old_inlines || take_file_number(&rest, &call.file)) &&
                 take_number(&rest, 10, &call.origin);
    call.key.depth = (uint32_t)depth;
    do {
        if (!sound || !take_number(&rest, 16, &start) || !take_number(&rest, 16, &size))
            return text_file_reject(reader->file,
                                    "expected \"INLINE depth line file origin\" in decimal, then "
                                    "pairs of a hex address and size",
                                    error);
        if (depth < MAX_INLINE_DEPTH && !add_call(reader, call, start, size))
            return false;
    } while (rest.size > 0);
    return true;
}

static bool read_line(void *context, struct span line, struct error *error)
{
    struct breakpad_reader *reader = context;
    struct span rest = line;
    struct span kind = take_word(&rest);
    if (!reader->seen_module) {
        reader->seen_module = true;
        return word_is(kind, "MODULE") ||
               text_file_reject(reader->file, "a Breakpad file must start with MODULE", error);
    }
    uint64_t address;
    if (kind.data[0] < 'A' || kind.data[0] > 'Z' || parse_number(kind, 16, &address))
        return read_source_line(reader, line, error);
    if (word_is(kind, "FUNC"))
        return read_function(reader, rest, error);
    if (word_is(kind, "INLINE"))
        return read_inline(reader, rest, error);
    if (word_is(kind, "PUBLIC"))
        return read_public(reader, rest, error);
    if (word_is(kind, "FILE"))
        return read_numbered_name(reader, &reader->files, rest, error);
    if (word_is(kind, "INLINE_ORIGIN"))
        return read_numbered_name(reader, &reader->origins, rest, error);
    return true;
}

static const char *name_of(const struct table *names, uint64_t number)
{
    const struct numbered_name *entry = table_find(names, &number);
    return entry ? entry->name : "";
}

static const struct inlined_call *call_at(const struct breakpad_reader *reader, size_t index,
                                          size_t depth)
{
    const struct code_record *function = nearest_at(&reader->functions, index);
    struct inlined_call_key key = {(uint32_t)index, (uint32_t)depth};
    const struct inlined_call *call = function ? table_find(&reader->calls, &key) : NULL;
    return call && call->function_start == function->start ? call : NULL;
}

/* A PUBLIC record ends where a FUNC starts. */
static bool resolve_public(struct breakpad_reader *reader, size_t index)
{
    const struct code_record *symbol = nearest_at(&reader->publics, index);
    const struct code_record *function = nearest_below(&reader->functions, index);
    if (!symbol || (function && function->start >= symbol->start))
        return true;
    struct lookup *lookup = reader->lookup;
    const char *name = arena_copy(&lookup->memory, symbol->name);
    if (!name || !lookup_set_function(lookup, index, name))
        return false;
    const struct code_record *line = nearest_at(&reader->lines, index);
    if (line)
        lookup->results[index].lines[0] =
            (struct source_line){name, name_of(&reader->files, line->file), (uint32_t)line->line};
    lookup->results[index].is_guess = !line;
    return true;
}

/* Fills in all but the name of a FUNC itself. */
static bool resolve_address(struct breakpad_reader *reader, size_t index)
{
    if (!nearest_at(&reader->functions, index))
        return resolve_public(reader, index);
    size_t inlined = 0;
    while (call_at(reader, index, inlined))
        inlined++;
    struct source_line *lines = lookup_new_lines(reader->lookup, index, inlined + 1);
    if (!lines)
        return false;
    const struct code_record *line = nearest_at(&reader->lines, index);
    if (line) {
        lines[0].file = name_of(&reader->files, line->file);
        lines[0].line = (uint32_t)line->line;
    }
    for (size_t i = 0; i < inlined; i++) {
        const struct inlined_call *call = call_at(reader, index, inlined - 1 - i);
        lines[i].function = name_of(&reader->origins, call->origin);
        lines[i + 1].file = name_of(&reader->files, call->file);
        lines[i + 1].line = (uint32_t)call->line;
    }
    return true;
}

static bool resolve_addresses(struct breakpad_reader *reader)
{
    nearest_settle(&reader->functions);
    nearest_settle(&reader->publics);
    nearest_settle(&reader->lines);
    for (size_t i = 0; i < reader->lookup->count; i++)
        if (!resolve_address(reader, i))
            return false;
    return nearest_name_functions(&reader->functions);
}

/* Only a fixed-address executable has one. The trace gives just the bias of its code, which is the
 * load address or, from lld, one page more. Linkers choose round addresses, so that tells which. */
uint64_t breakpad_load_address(const struct mapping *mapping)
{
    static const uint64_t page_sizes[] = {0x1000, 0x4000, 0x10000};
    uint64_t bias = mapping->load_bias, address = bias;
    bool is_fixed = mapping->has_exact_offset
                        ? mapping->start - mapping->exact_offset == bias
                        : mapping->start >= bias && mapping->start - bias < bias;
    if (!is_fixed || bias < LOWEST_LOAD_ADDRESS)
        return 0;
    for (size_t i = 0; i < COUNT_OF(page_sizes); i++) {
        uint64_t lower = bias - page_sizes[i];
        /* On 32-bit ARM and RISC-V the lowest address is the usual one, though twice it is rounder.
         */
        if (lower == LOWEST_LOAD_ADDRESS ||
            (lower > LOWEST_LOAD_ADDRESS && __builtin_ctzll(lower) > __builtin_ctzll(address)))
            address = lower;
    }
    return address;
}

bool breakpad_read(struct text_file *file, struct lookup *lookup, struct error *error)
{
    struct breakpad_reader reader = {
        .file = file,
        .lookup = lookup,
        .files = TABLE_OF(struct numbered_name),
        .origins = TABLE_OF(struct numbered_name),
        .calls = TABLE_OF(struct inlined_call),
    };
    bool ok = nearest_init(&reader.functions, lookup) && nearest_init(&reader.publics, lookup) &&
              nearest_init(&reader.lines, lookup) &&
              text_file_read(file, read_line, &reader, error) &&
              (reader.seen_module || fail(error, T2P_ERROR_BAD_INPUT, "%s is empty", file->name)) &&
              resolve_addresses(&reader);
    nearest_free(&reader.functions);
    nearest_free(&reader.publics);
    nearest_free(&reader.lines);
    table_free(&reader.files);
    table_free(&reader.origins);
    table_free(&reader.calls);
    return ok;
}
