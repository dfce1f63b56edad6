#include <stdlib.h>

#include "symbols/line_program.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (int big_endian = 0; big_endian <= 1; big_endian++) {
        struct line_program program;
        line_program_init(&program, (struct span){data, size}, big_endian);
        for (struct line_range range; line_program_next(&program, &range);)
            if (range.end <= range.row.address)
                abort();
    }
    return 0;
}
