#include "import/perfetto/symbol_packets.h"

#include "base/text.h"
#include "import/perfetto/importer.h"
#include "trace.pb.h"

static bool add_address(struct importer *importer, uint32_t module, struct span message)
{
    AddressSymbols address = {0};
    if (!importer_decode(importer, message, AddressSymbols_fields, &address))
        return true;
    struct address_symbol row = {.module = module, .address = address.address};
    struct cursor cursor = cursor_over(message);
    for (struct span bytes; cursor_find(&cursor, AddressSymbols_lines_tag, &bytes);) {
        SymbolLine line = {0};
        if (!importer_decode(importer, bytes, SymbolLine_fields, &line))
            continue;
        row.function = text_copy(&importer->recorder->strings, line.function_name);
        row.file = text_copy(&importer->recorder->strings, line.source_file_name);
        row.line = (uint32_t)line.line_number;
        if (!row.function || !row.file ||
            !recorder_row(importer->recorder, STORE_ADDRESS_SYMBOLS, &row, NULL))
            return false;
        row.position++;
    }
    return true;
}

bool symbol_packets_add(struct importer *importer, struct span message)
{
    ModuleSymbols symbols = {0};
    if (!importer_decode(importer, message, ModuleSymbols_fields, &symbols))
        return true;
    struct recorder *recorder = importer->recorder;
    uint32_t build_id, module;
    if (!importer_build_id(importer, symbols.build_id, &build_id))
        return false;
    struct symbol_module row = {text_copy(&recorder->strings, symbols.path),
                                recorder_text(recorder, build_id)};
    bool ok =
        row.path && row.build_id && recorder_row(recorder, STORE_SYMBOL_MODULES, &row, &module);
    struct cursor cursor = cursor_over(message);
    for (struct span bytes; ok && cursor_find(&cursor, ModuleSymbols_address_symbols_tag, &bytes);)
        ok = add_address(importer, module, bytes);
    return ok;
}
