/* What the fuzzers of the text formats share. */
#ifndef TEST_FUZZ_TEXT_FUZZING_H
#define TEST_FUZZ_TEXT_FUZZING_H

#include "symbols/lookup.h"
#include "symbols/text_file.h"

static inline void require(bool condition)
{
    if (!condition)
        abort();
}

static inline struct text_file text_file_over(const uint8_t *data, size_t size)
{
    struct text_file file = {.stream = fmemopen(NULL, size + 1, "w+"), .name = "input"};
    require(file.stream && fwrite(data, 1, size, file.stream) == size);
    rewind(file.stream);
    return file;
}

typedef bool answer_fn(struct text_file *file, struct lookup *lookup, struct error *error);

/* Asks the input about addresses of every magnitude. A refusal must give its reason. */
static inline void fuzz_lookup(const uint8_t *data, size_t size, answer_fn *answer)
{
    struct frame_table table = {0};
    struct lookup lookup = {0};
    for (uint32_t i = 0; i < 64; i++)
        require(array_append(&table.frames, (struct named_frame){.row.name = ""}) &&
                lookup_add(&lookup, i, UINT64_MAX >> i));
    require(lookup_prepare(&lookup));
    struct text_file file = text_file_over(data, size);
    struct error error = {0};
    require(answer(&file, &lookup, &error) ? lookup_apply(&lookup, &table)
                                           : error.status != T2P_OK);
    text_file_close(&file);
    lookup_free(&lookup);
    frame_table_free(&table);
}

#endif
