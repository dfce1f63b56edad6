#include "output/name_packets.h"

#include "base/wire.h"
#include "symbols/demangle.h"
#include "symbols/text_file.h"
#include "trace.pb.h"

enum {
    /* Readers hold a packet whole, and refuse one of 256 MiB. */
    FULL_PACKET_BYTES = 4 << 20
};

/* Writes items into packets that all begin with the same fields. */
struct packet_writer {
    struct buffer *out;
    uint32_t payload_field;
    struct buffer heading;
    size_t packet, payload; /* from wire_begin; 0 if no packet is open */
};

/* A reader matches symbols to frames by these three, whatever the process. */
struct symbol_place {
    const struct mapping *mapping;
    uint64_t address;
    uint32_t frame;
};

struct demangled_name {
    uintptr_t key; /* the table's own copy of the linkage name */
    size_t start, size;
};

struct symbol_encoder {
    struct packet_writer writer;
    struct table names;
    struct buffer name_text;
};

static void end_packet(struct packet_writer *writer)
{
    if (writer->packet == 0)
        return;
    wire_end(writer->out, writer->payload);
    wire_end(writer->out, writer->packet);
    writer->packet = 0;
}

static void begin_item(struct packet_writer *writer)
{
    if (writer->out->size - writer->packet >= FULL_PACKET_BYTES)
        end_packet(writer);
    if (writer->packet > 0)
        return;
    writer->packet = wire_begin(writer->out, Trace_packet_tag);
    writer->payload = wire_begin(writer->out, writer->payload_field);
    buffer_append(writer->out, writer->heading.data, writer->heading.size);
}

static bool finish_packets(struct packet_writer *writer)
{
    end_packet(writer);
    bool ok = !writer->out->failed && !writer->heading.failed;
    buffer_free(&writer->heading);
    return ok;
}

/* An id of 33 bytes was text in the trace too. Hex has an even length, so it is told by that. */
static void append_raw_build_id(struct buffer *out, const char *text)
{
    struct span id = span_of_text(text);
    if (id.size % 2 != 0) {
        buffer_append_text(out, text);
        return;
    }
    for (size_t at = 0; at < id.size; at += 2) {
        uint64_t byte;
        parse_number((struct span){id.data + at, 2}, 16, &byte);
        buffer_append(out, &(uint8_t){(uint8_t)byte}, 1);
    }
}

static void begin_module(struct packet_writer *writer, const struct mapping *mapping)
{
    end_packet(writer);
    struct buffer *heading = &writer->heading;
    heading->size = 0;
    wire_append_bytes(heading, ModuleSymbols_path_tag, span_of_text(mapping->path));
    size_t id = wire_begin(heading, ModuleSymbols_build_id_tag);
    append_raw_build_id(heading, mapping->build_id);
    wire_end(heading, id);
}

static bool append_line(struct symbol_encoder *encoder, const struct source_line *line)
{
    struct buffer *out = encoder->writer.out, *text = &encoder->name_text;
    bool is_new;
    struct demangled_name *name =
        table_intern(&encoder->names, &(uintptr_t){(uintptr_t)line->function}, &is_new);
    if (name && is_new) {
        name->start = text->size;
        demangle_append(text, line->function);
        name->size = text->size - name->start;
    }
    if (!name || text->failed)
        return false;
    size_t start = wire_begin(out, AddressSymbols_lines_tag);
    wire_append_bytes(out, SymbolLine_function_name_tag,
                      (struct span){text->data + name->start, name->size});
    wire_append_bytes(out, SymbolLine_source_file_name_tag, span_of_text(line->file));
    wire_append_number(out, SymbolLine_line_number_tag, line->line);
    wire_end(out, start);
    return true;
}

static bool append_address(struct symbol_encoder *encoder, const struct named_frame *frame)
{
    struct buffer *out = encoder->writer.out;
    begin_item(&encoder->writer);
    size_t start = wire_begin(out, ModuleSymbols_address_symbols_tag);
    wire_append_number(out, AddressSymbols_address_tag, frame->row.rel_pc);
    for (size_t i = 0; i < frame->line_count; i++)
        if (!append_line(encoder, &frame->lines[i]))
            return false;
    wire_end(out, start);
    return true;
}

static int compare_modules(const struct mapping *a, const struct mapping *b)
{
    if (a == b)
        return 0;
    int by_path = strcmp(a->path, b->path);
    return by_path != 0 ? by_path : strcmp(a->build_id, b->build_id);
}

static int compare_places(const void *left, const void *right)
{
    const struct symbol_place *a = left, *b = right;
    int by_module = compare_modules(a->mapping, b->mapping);
    if (by_module != 0)
        return by_module;
    return a->address != b->address ? COMPARE(a->address, b->address) : COMPARE(a->frame, b->frame);
}

bool name_packets_append_symbols(struct buffer *out, const struct frame_table *table)
{
    ARRAY(struct symbol_place) places = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < table->frames.count; i++) {
        const struct named_frame *frame = &table->frames.items[i];
        const struct mapping *mapping = &table->mappings.items[frame->row.mapping].row;
        /* A map in the trace has changed such a frame's lines, and would change them again. */
        if (frame->is_looked_up && frame->row.deobfuscated_name[0] == '\0')
            ok = array_append(&places, (struct symbol_place){mapping, frame->row.rel_pc, i});
    }
    array_sort(&places, compare_places);

    struct symbol_encoder encoder = {
        .writer = {.out = out, .payload_field = TracePacket_module_symbols_tag},
        .names = TABLE_OF(struct demangled_name),
    };
    for (size_t i = 0; ok && i < places.count; i++) {
        const struct symbol_place *place = &places.items[i];
        if (i == 0 || compare_modules(place[-1].mapping, place->mapping) != 0)
            begin_module(&encoder.writer, place->mapping);
        else if (place[-1].address == place->address)
            continue;
        ok = append_address(&encoder, &table->frames.items[place->frame]);
    }
    free(places.items);
    table_free(&encoder.names);
    buffer_free(&encoder.name_text);
    return finish_packets(&encoder.writer) && ok;
}

bool name_packets_append_map(struct buffer *out, struct span package, struct span message)
{
    struct packet_writer writer = {.out = out,
                                   .payload_field = TracePacket_deobfuscation_mapping_tag};
    wire_append_bytes(&writer.heading, DeobfuscationMapping_package_name_tag, package);
    struct cursor cursor = cursor_over(message);
    struct span mapped;
    while (cursor_find(&cursor, DeobfuscationMapping_obfuscated_classes_tag, &mapped)) {
        begin_item(&writer);
        wire_append_bytes(out, DeobfuscationMapping_obfuscated_classes_tag, mapped);
    }
    return finish_packets(&writer);
}
