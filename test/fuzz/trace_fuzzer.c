/* Perfetto traces. */
#include "conversion_fuzzing.h"
#include "message_mutator.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_conversion(data, size);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return mutate_message(data, size, max_size, seed);
}
