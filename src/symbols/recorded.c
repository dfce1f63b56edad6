#include "symbols/recorded.h"

#include "base/text.h"

typedef ARRAY(struct source_line) line_array;

static bool load_fields(struct frame_table *table, struct store *store)
{
    ARRAY(struct java_field_row) rows = {0};
    bool ok = store_load(store, STORE_JAVA_FIELDS, &rows);
    for (size_t i = 0; ok && i < rows.count; i++) {
        const struct java_field_row *row = &rows.items[i];
        ok = array_append(&table->fields,
                          (struct named_field){row->owner, row->name, "", row->deobfuscated_owner,
                                               row->deobfuscated_name, row->process});
    }
    free(rows.items);
    return ok;
}

static bool load_rows(struct frame_table *table, struct store *store)
{
    if (!store_load(store, STORE_MAPPINGS, &table->mappings) ||
        !store_load(store, STORE_FRAMES, &table->frames) ||
        !store_load(store, STORE_JAVA_CLASSES, &table->classes) || !load_fields(table, store))
        return false;
    store_drop_rows(store, STORE_FRAMES);
    for (size_t i = 0; i < table->mappings.count; i++)
        table->mappings.items[i].problem = "";
    for (size_t i = 0; i < table->frames.count; i++)
        table->frames.items[i].process_package = "";
    for (size_t i = 0; i < table->classes.count; i++)
        table->classes.items[i].process_package = "";
    return true;
}

static bool copy_line(struct frame_table *table, const char *function, const char *file,
                      uint32_t number, struct source_line *line)
{
    *line = (struct source_line){string_pool_copy(&table->strings, span_of_text(function)),
                                 string_pool_copy(&table->strings, span_of_text(file)), number};
    return line->function && line->file;
}

static bool load_frame_symbols(struct frame_table *table, struct store *store, struct error *error)
{
    size_t left = store_row_count(store, STORE_FRAME_SYMBOLS);
    if (left == 0)
        return true;
    struct source_line *line = arena_allocate(&table->lines, left * sizeof *line);
    struct scan scan = store_scan(store, STORE_FRAME_SYMBOLS, error);
    bool ok = line != NULL;
    for (struct frame_symbol row; ok && left-- > 0 && scan_next(&scan, &row); line++) {
        ok = copy_line(table, row.function, row.file, row.line, line);
        struct named_frame *frame = &table->frames.items[row.frame];
        if (frame->line_count++ == 0)
            frame->lines = line;
    }
    ok = scan_end(&scan) && ok;
    store_drop_rows(store, STORE_FRAME_SYMBOLS);
    return ok;
}

/* What the symbol packets last said of an address. The text is the frame table's, so equal text
 * has equal pointers. */
struct known_address {
    struct address_key {
        const char *path;
        const char *build_id;
        uint64_t address;
    } key;
    size_t first_line;
    size_t line_count;
};

struct symbol_packets {
    ARRAY(struct symbol_module) modules;
    struct table addresses;
    line_array lines;
};

static bool add_address_symbol(struct frame_table *table, struct symbol_packets *packets,
                               const struct address_symbol *row)
{
    const struct symbol_module *module = &packets->modules.items[row->module];
    struct address_key key = {module->path, module->build_id, row->address};
    struct known_address *known = table_find(&packets->addresses, &key);
    if (!known)
        return true;
    if (row->position == 0) {
        known->first_line = packets->lines.count;
        known->line_count = 0;
    }
    known->line_count++;
    struct source_line line;
    return copy_line(table, row->function, row->file, row->line, &line) &&
           array_append(&packets->lines, line);
}

static struct address_key key_of_frame(const struct frame_table *table, size_t frame)
{
    const struct frame *row = &table->frames.items[frame].row;
    const struct mapping *mapping = &table->mappings.items[row->mapping].row;
    return (struct address_key){mapping->path, mapping->build_id, row->rel_pc};
}

static bool apply_symbol_packets(struct frame_table *table, struct symbol_packets *packets,
                                 struct store *store, struct error *error)
{
    bool ok = store_load(store, STORE_SYMBOL_MODULES, &packets->modules);
    if (!ok || packets->modules.count == 0)
        return ok;
    for (size_t i = 0; ok && i < table->frames.count; i++) {
        struct address_key key = key_of_frame(table, i);
        ok = table_intern(&packets->addresses, &key, NULL) != NULL;
    }
    struct scan scan = store_scan(store, STORE_ADDRESS_SYMBOLS, error);
    for (struct address_symbol row; ok && scan_next(&scan, &row);)
        ok = add_address_symbol(table, packets, &row);
    ok = scan_end(&scan) && ok;

    for (size_t i = 0; ok && i < table->frames.count; i++) {
        struct address_key key = key_of_frame(table, i);
        const struct known_address *known = table_find(&packets->addresses, &key);
        ok = known->line_count == 0 ||
             frame_table_set_lines(table, i, &packets->lines.items[known->first_line],
                                   known->line_count);
    }
    return ok;
}

bool recorded_names_load(struct frame_table *table, struct store *store, struct error *error)
{
    struct symbol_packets packets = {.addresses = TABLE_OF(struct known_address)};
    bool ok = load_rows(table, store) && load_frame_symbols(table, store, error) &&
              apply_symbol_packets(table, &packets, store, error);
    free(packets.modules.items);
    table_free(&packets.addresses);
    free(packets.lines.items);
    return ok;
}
