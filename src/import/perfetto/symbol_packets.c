#include "import/perfetto/symbol_packets.h"

#include "base/text.h"
#include "import/perfetto/state.h"
#include "trace.pb.h"

static bool add_address(struct ingest *ingest, uint32_t module, struct span message)
{
    AddressSymbols address = {0};
    if (!ingest_decode(ingest, message, AddressSymbols_fields, &address))
        return true;
    struct address_symbol row = {.module = module, .address = address.address};
    struct cursor cursor = cursor_over(message);
    for (struct span bytes; cursor_find(&cursor, AddressSymbols_lines_tag, &bytes);) {
        SymbolLine line = {0};
        if (!ingest_decode(ingest, bytes, SymbolLine_fields, &line))
            continue;
        row.function = text_copy(&ingest->strings, line.function_name);
        row.file = text_copy(&ingest->strings, line.source_file_name);
        row.line = (uint32_t)line.line_number;
        if (!row.function || !row.file || !ingest_insert(ingest, STORE_ADDRESS_SYMBOLS, &row))
            return false;
        row.position++;
    }
    return true;
}

bool symbol_packets_add(struct ingest *ingest, struct span message)
{
    ModuleSymbols symbols = {0};
    if (!ingest_decode(ingest, message, ModuleSymbols_fields, &symbols))
        return true;
    uint32_t module = store_row_count(ingest->store, STORE_SYMBOL_MODULES);
    struct symbol_module row = {text_copy(&ingest->strings, symbols.path),
                                stacks_build_id_text(ingest, symbols.build_id)};
    bool ok = row.path && row.build_id && ingest_insert(ingest, STORE_SYMBOL_MODULES, &row);
    struct cursor cursor = cursor_over(message);
    for (struct span bytes; ok && cursor_find(&cursor, ModuleSymbols_address_symbols_tag, &bytes);)
        ok = add_address(ingest, module, bytes);
    return ok;
}
