#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/platform.h"

enum {
    FIRST_BLOCK_BYTES = 256,
    LARGEST_BLOCK_BYTES = 8 << 20,
};

struct arena_block {
    struct arena_block *older;
    size_t size;
    alignas(uint64_t) uint8_t bytes[];
};

void arena_free(struct arena *arena)
{
    while (arena->newest) {
        struct arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
    arena->used = 0;
}

void arena_reset(struct arena *arena)
{
    if (!arena->newest)
        return;
    struct arena older = {.newest = arena->newest->older};
    arena_free(&older);
    arena->newest->older = NULL;
    arena->used = 0;
}

static bool add_block(struct arena *arena, size_t least)
{
    size_t size = arena->newest ? arena->newest->size * 2 : FIRST_BLOCK_BYTES;
    if (size > LARGEST_BLOCK_BYTES)
        size = LARGEST_BLOCK_BYTES;
    if (size < least)
        size = least;
    struct arena_block *block = malloc(sizeof *block + size);
    if (!block)
        return false;
    platform_advise_dense(block, size);
    block->older = arena->newest;
    block->size = size;
    *arena = (struct arena){.newest = block};
    return true;
}

void *arena_allocate(struct arena *arena, size_t size)
{
    if (size > SIZE_MAX / 4)
        return NULL;
    size = (size + alignof(uint64_t) - 1) & ~(alignof(uint64_t) - 1);
    if ((!arena->newest || size > arena->newest->size - arena->used) && !add_block(arena, size))
        return NULL;
    void *memory = arena->newest->bytes + arena->used;
    arena->used += size;
    return memory;
}

char *arena_copy(struct arena *arena, struct span bytes)
{
    char *copy = arena_allocate(arena, bytes.size + 1);
    if (!copy)
        return NULL;
    if (bytes.size > 0)
        memcpy(copy, bytes.data, bytes.size);
    copy[bytes.size] = '\0';
    return copy;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    char *copy = text.failed ? NULL : arena_copy(arena, buffer_span(&text));
    buffer_free(&text);
    return copy;
}
