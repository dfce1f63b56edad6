#include "symbols/kallsyms.h"
#include "text_fuzzing.h"

static bool answer(struct text_file *file, struct lookup *lookup, struct error *error)
{
    struct warnings warnings = {0};
    bool ok = kallsyms_read(file, lookup, &warnings, error);
    warnings_free(&warnings);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_lookup(data, size, answer);
    return 0;
}
