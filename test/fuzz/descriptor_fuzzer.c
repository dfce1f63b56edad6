/* Reads the input as each kind of descriptor, and then prints it as each message that it defines.
 */
#include "timeline/descriptor.h"
#include "timeline/text_format.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer padded = {0}, out = {0};
    buffer_append(&padded, data, size);
    buffer_append(&padded, (uint8_t[8]){0}, 8);
    struct schema schema;
    schema_init(&schema);
    struct error error = {0};
    descriptor_add_set(&schema, (struct span){data, size}, ORIGIN_USER, &error);
    if (schema.small_numbers.count > 0)
        descriptor_add_event(&schema, 0, 1, (struct span){data, size}, &error);

    struct text_printer printer = {.schema = &schema, .out = &out};
    for (uint32_t type = 0; type < schema.small_numbers.count && type < 16; type++)
        text_print_packet(&printer, type, (struct span){padded.data, size});
    for (size_t i = 0; i < out.size; i++) {
        if (out.data[i] != '\n' && (out.data[i] < ' ' || out.data[i] > '~'))
            abort();
    }
    schema_free(&schema);
    buffer_free(&padded);
    buffer_free(&out);
    return 0;
}
