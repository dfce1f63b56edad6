#include "output/name_packets.h"

#include "base/radix_sort.h"
#include "base/wire.h"
#include "symbols/demangle.h"
#include "symbols/text_file.h"
#include "trace.pb.h"

enum {
    /* Readers hold a packet whole, and refuse one of 256 MiB. */
    FULL_PACKET_BYTES = 4 << 20,
    PREFETCH_DISTANCE = 16,
};

/* Writes items into packets that all begin with the same fields. */
struct packet_writer {
    struct buffer *out;
    uint32_t payload_field;
    struct buffer heading;
    size_t packet, payload; /* from wire_begin; 0 if no packet is open */
};

/* A reader matches symbols to frames by path, build id and address, whatever the process. */
struct module {
    const struct mapping *mapping;
    uint32_t index; /* of the mapping */
};

struct demangled_name {
    uintptr_t key; /* the table's own copy of the linkage name */
    size_t start, size;
};

struct symbol_encoder {
    struct packet_writer writer;
    struct table names;
    struct demangled_name last_name;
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
    /* The packet must match the recording, which lacks an id that came from the local file. */
    append_raw_build_id(heading, mapping->identity.inode != 0 ? "" : mapping->build_id);
    wire_end(heading, id);
}

/* Makes the name the encoder's last. */
static bool demangle_once(struct symbol_encoder *encoder, const char *linkage_name)
{
    uintptr_t key = (uintptr_t)linkage_name;
    if (encoder->last_name.key == key)
        return true;
    struct buffer *text = &encoder->name_text;
    bool is_new;
    struct demangled_name *name = table_intern(&encoder->names, &key, &is_new);
    if (name && is_new) {
        name->start = text->size;
        demangle_append(text, linkage_name);
        name->size = text->size - name->start;
    }
    if (!name || text->failed)
        return false;
    encoder->last_name = *name;
    return true;
}

static bool append_line(struct symbol_encoder *encoder, const struct source_line *line)
{
    struct buffer *out = encoder->writer.out, *text = &encoder->name_text;
    const struct demangled_name *name = &encoder->last_name;
    if (!demangle_once(encoder, line->function))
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

static int compare_modules(const void *left, const void *right)
{
    const struct mapping *a = ((const struct module *)left)->mapping;
    const struct mapping *b = ((const struct module *)right)->mapping;
    int by_path = strcmp(a->path, b->path);
    return by_path != 0 ? by_path : strcmp(a->build_id, b->build_id);
}

/* By mapping, the place of its module in order of path. NULL if memory runs out. */
static uint32_t *rank_modules(const struct frame_table *table)
{
    size_t count = table->mappings.count;
    struct module *modules = allocate_zeroed(count, sizeof *modules);
    uint32_t *ranks = modules ? allocate_zeroed(count, sizeof *ranks) : NULL;
    if (ranks) {
        for (uint32_t i = 0; i < count; i++)
            modules[i] = (struct module){&table->mappings.items[i].row, i};
        qsort(modules, count, sizeof *modules, compare_modules);
        for (size_t i = 1; i < count; i++)
            ranks[modules[i].index] =
                ranks[modules[i - 1].index] + (compare_modules(&modules[i - 1], &modules[i]) != 0);
    }
    free(modules);
    return ranks;
}

/* Lists the frames to write, by module and then by address. Their keys are the modules' ranks. */
static bool list_frames(const struct frame_table *table, keyed_index_array *frames)
{
    uint32_t *ranks = rank_modules(table);
    bool ok = ranks != NULL;
    for (uint32_t i = 0; ok && i < table->frames.count; i++) {
        const struct frame *row = &table->frames.items[i].row;
        /* A map in the trace has changed such a frame's lines, and would change them again. */
        if (table->frames.items[i].is_looked_up && row->deobfuscated_name[0] == '\0')
            ok = array_append(frames, (struct keyed_index){row->rel_pc, i, ranks[row->mapping]});
    }
    keyed_index_array scratch = {0};
    ok = ok && radix_sort(frames, &scratch);
    for (size_t i = 0; i < frames->count; i++)
        frames->items[i].key = frames->items[i].extra;
    ok = ok && radix_sort(frames, &scratch);
    free(scratch.items);
    free(ranks);
    return ok;
}

bool name_packets_append_symbols(struct buffer *out, const struct frame_table *table)
{
    keyed_index_array places = {0};
    bool ok = list_frames(table, &places);
    struct symbol_encoder encoder = {
        .writer = {.out = out, .payload_field = TracePacket_module_symbols_tag},
        .names = TABLE_OF(struct demangled_name),
    };
    for (size_t i = 0; ok && i < places.count; i++) {
        const struct keyed_index *place = &places.items[i];
        const struct named_frame *frames = table->frames.items, *frame = &frames[place->index];
        if (i + PREFETCH_DISTANCE < places.count) {
            __builtin_prefetch(&frames[place[PREFETCH_DISTANCE].index].row);
            __builtin_prefetch(&frames[place[PREFETCH_DISTANCE].index].line_count);
        }
        if (i == 0 || place[-1].key != place->key)
            begin_module(&encoder.writer, &table->mappings.items[frame->row.mapping].row);
        else if (frames[place[-1].index].row.rel_pc == frame->row.rel_pc)
            continue;
        ok = append_address(&encoder, frame);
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
