/* Fixed-width little-endian fields, with their bounds checked. */
#ifndef IMPORT_LITTLE_ENDIAN_H
#define IMPORT_LITTLE_ENDIAN_H

#include "base/span.h"

static inline uint16_t load_u16(const uint8_t *at)
{
    return (uint16_t)(at[0] | at[1] << 8);
}

static inline uint32_t load_u32(const uint8_t *at)
{
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static inline uint64_t load_u64(const uint8_t *at)
{
    return load_u32(at) | (uint64_t)load_u32(at + 4) << 32;
}

static inline void store_u64(uint8_t *at, uint64_t value)
{
    for (size_t i = 0; i < sizeof value; i++)
        at[i] = (uint8_t)(value >> 8 * i);
}

/* A read past the end gives zero or nothing and sets `is_short`, to be checked once at the end. */
struct fields {
    struct span rest;
    bool is_short;
};

static inline struct span fields_bytes(struct fields *fields, uint64_t size)
{
    if (size > fields->rest.size) {
        fields->is_short = true;
        fields->rest.size = 0;
        return fields->rest;
    }
    struct span bytes = {fields->rest.data, (size_t)size};
    fields->rest = span_after(fields->rest, bytes.size);
    return bytes;
}

static inline struct span fields_array(struct fields *fields, uint64_t count, size_t item_size)
{
    return fields_bytes(fields, count <= UINT32_MAX ? count * item_size : UINT64_MAX);
}

static inline uint32_t fields_u32(struct fields *fields)
{
    struct span bytes = fields_bytes(fields, sizeof(uint32_t));
    return bytes.size > 0 ? load_u32(bytes.data) : 0;
}

static inline uint64_t fields_u64(struct fields *fields)
{
    struct span bytes = fields_bytes(fields, sizeof(uint64_t));
    return bytes.size > 0 ? load_u64(bytes.data) : 0;
}

/* What precedes the first NUL, or all of it. */
static inline struct span before_nul(struct span bytes)
{
    return (struct span){bytes.data, strnlen((const char *)bytes.data, bytes.size)};
}

/* Text and the NUL that ends it. */
static inline struct span fields_text(struct fields *fields)
{
    struct span text = before_nul(fields->rest);
    fields_bytes(fields, text.size + 1);
    return text;
}

/* Times and weights are unsigned in these files, and signed in the store. */
static inline int64_t clamp_to_signed(uint64_t value)
{
    return value <= INT64_MAX ? (int64_t)value : INT64_MAX;
}

#endif
