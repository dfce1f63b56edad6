#include "symbols/line_program.h"

#include <dwarf.h>

#include "symbols/section.h"

enum step {
    STEP_NO_ROW,
    STEP_ROW,
    STEP_LAST_ROW, /* of a sequence */
};

static const struct line_row first_row = {.file = 1, .line = 1};

/* Reading past the end gives less, and leaves nothing. */
static struct cursor take_bytes(struct cursor *cursor, uint64_t size)
{
    struct cursor part = *cursor;
    if (size < cursor_left(cursor))
        part.end = part.at + size;
    cursor->at = part.end;
    return part;
}

static uint64_t take_fixed(const struct line_program *program, struct cursor *cursor, size_t size)
{
    struct cursor bytes = take_bytes(cursor, size);
    return read_unsigned(bytes.at, cursor_left(&bytes), program->big_endian);
}

/* DWARF's unsigned LEB128 is protobuf's varint. */
static uint64_t take_unsigned(struct cursor *cursor)
{
    uint64_t value = 0;
    if (!cursor_varint(cursor, &value))
        cursor->at = cursor->end;
    return value;
}

static uint64_t take_signed(struct cursor *cursor)
{
    const uint8_t *start = cursor->at;
    uint64_t value = take_unsigned(cursor);
    size_t bits = 7 * (size_t)(cursor->at - start);
    return bits > 0 && bits < 64 && value >> (bits - 1) ? value | UINT64_MAX << bits : value;
}

void line_program_init(struct line_program *program, struct span bytes, bool big_endian)
{
    *program = (struct line_program){.big_endian = big_endian, .next = first_row};
    struct cursor section = cursor_over(bytes);
    uint64_t length = take_fixed(program, &section, 4);
    size_t offset_size = length == UINT32_MAX ? 8 : 4;
    if (offset_size == 8)
        length = take_fixed(program, &section, 8);
    struct cursor unit = take_bytes(&section, length);
    uint64_t version = take_fixed(program, &unit, 2);
    take_bytes(&unit, version >= 5 ? 2 : 0); /* the sizes of addresses and segments */
    struct cursor header = take_bytes(&unit, take_fixed(program, &unit, offset_size));

    program->instruction_size = (uint8_t)take_fixed(program, &header, 1);
    take_bytes(&header, version >= 4 ? 2 : 1); /* operations per instruction; default_is_stmt */
    program->line_base = (int8_t)take_fixed(program, &header, 1);
    program->line_range = (uint8_t)take_fixed(program, &header, 1);
    program->opcode_base = (uint8_t)take_fixed(program, &header, 1);
    program->operand_counts = header.at;
    if (program->line_range == 0 || program->opcode_base > cursor_left(&header) + 1)
        return;
    program->header = (struct span){bytes.data, (size_t)(unit.at - bytes.data)};
    program->code = unit;
}

static void advance(struct line_program *program, uint64_t instructions)
{
    program->next.address += instructions * program->instruction_size;
}

static enum step run_extended(struct line_program *program)
{
    struct cursor operation = take_bytes(&program->code, take_unsigned(&program->code));
    uint64_t opcode = take_fixed(program, &operation, 1);
    if (opcode == DW_LNE_set_address)
        program->next.address = take_fixed(program, &operation, cursor_left(&operation));
    return opcode == DW_LNE_end_sequence ? STEP_LAST_ROW : STEP_NO_ROW;
}

static enum step run_standard(struct line_program *program, uint8_t opcode)
{
    struct cursor *code = &program->code;
    switch (opcode) {
    case DW_LNS_copy:
        return STEP_ROW;
    case DW_LNS_advance_pc:
        advance(program, take_unsigned(code));
        break;
    case DW_LNS_advance_line:
        program->next.line += take_signed(code);
        break;
    case DW_LNS_set_file:
        program->next.file = take_unsigned(code);
        break;
    case DW_LNS_const_add_pc:
        advance(program, (255U - program->opcode_base) / program->line_range);
        break;
    case DW_LNS_fixed_advance_pc:
        program->next.address += take_fixed(program, code, 2);
        break;
    default:
        for (unsigned i = 0; i < program->operand_counts[opcode - 1]; i++)
            take_unsigned(code);
    }
    return STEP_NO_ROW;
}

static enum step run_operation(struct line_program *program)
{
    uint8_t opcode = *program->code.at++;
    if (opcode == 0)
        return run_extended(program);
    if (opcode < program->opcode_base)
        return run_standard(program, opcode);
    int special = opcode - program->opcode_base;
    advance(program, (uint64_t)(special / program->line_range));
    program->next.line += (uint64_t)(int64_t)(program->line_base + special % program->line_range);
    return STEP_ROW;
}

bool line_program_next(struct line_program *program, struct line_range *range)
{
    while (!cursor_at_end(&program->code)) {
        enum step step = run_operation(program);
        if (step == STEP_NO_ROW)
            continue;
        *range = program->last;
        range->end = program->next.address;
        bool ends_a_range = program->in_sequence && range->end > range->row.address;
        if (!program->in_sequence)
            program->last.sequence_start = program->next.address;
        program->last.row = program->next;
        program->in_sequence = step == STEP_ROW;
        if (step == STEP_LAST_ROW)
            program->next = first_row;
        if (ends_a_range)
            return true;
    }
    return false;
}
