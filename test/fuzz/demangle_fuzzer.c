/* Takes the input as a linkage name. */
#include "symbols/bounded_demangle.h"
#include "symbols/demangle.h"
#include "text_fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer name = {0}, out = {0};
    buffer_append(&name, data, size);
    demangle_append(&out, buffer_text(&name));
    /* Repair can make three bytes of one. */
    require(!out.failed && out.size <= 3 * (size + MAX_DEMANGLED_BYTES));
    buffer_free(&name);
    buffer_free(&out);
    return 0;
}
