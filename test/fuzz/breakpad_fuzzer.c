#include "symbols/breakpad.h"
#include "text_fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_lookup(data, size, breakpad_read);
    return 0;
}
