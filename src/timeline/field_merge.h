/* Writers may repeat a singular field, and protobuf then keeps the last number or string and merges
 * the messages. The text format has no such rule, so `protoc --encode` would refuse the text. */
#ifndef TIMELINE_FIELD_MERGE_H
#define TIMELINE_FIELD_MERGE_H

#include "timeline/schema.h"

/* Only the user's descriptor can be trusted to say that a field is singular. */
static inline bool field_is_merged(const struct schema_field *field)
{
    return field->origin == ORIGIN_USER && !field->is_repeated;
}

/* Appends the message with each such field once, where it last stood, down to `depth` levels. */
void field_merge_message(const struct schema *schema, uint32_t type, struct span bytes,
                         unsigned depth, struct buffer *out);

#endif
