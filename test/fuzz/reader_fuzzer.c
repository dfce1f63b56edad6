/* Containers, framing and recovery, without what is done with the packets. */
#include <stdlib.h>

#include "support/reading.h"

enum {
    LARGEST_SPLIT_READ = 64
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span input = {data, size};
    struct reading whole = {0}, other = {0};
    reading_of(&whole, input);
    if (!whole.ok && whole.error.status == T2P_OK)
        abort();

    /* The limit on unpacking counts the bytes that have arrived, so it may depend on the split. */
    reading_run(&other, (struct byte_source){input, size, .largest_read = LARGEST_SPLIT_READ});
    bool is_limited =
        whole.error.status == T2P_ERROR_LIMIT || other.error.status == T2P_ERROR_LIMIT;
    if (!is_limited && !readings_agree(&whole, &other))
        abort();

    reading_free(&other);
    reading_free(&whole);
    return 0;
}
