/* pprof profiles. Inputs that are no longer of this format are left to the other fuzzers. */
#include "conversion_fuzzing.h"
#include "import/pprof/pprof_import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return pprof_recognize((struct span){data, size}) ? fuzz_conversion(data, size) : 0;
}
