/* The text of `perf script`. Inputs that are no longer of this format are left to the other
 * fuzzers. */
#include "conversion_fuzzing.h"
#include "import/perf_script/perf_script.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return perf_script_recognize((struct span){data, size}) ? fuzz_conversion(data, size) : 0;
}
