/* Writes JSON into a buffer. Every function takes the member's key, which is NULL inside an array
 * and for the outermost value. A failed allocation shows in the buffer. */
#ifndef OUTPUT_JSON_H
#define OUTPUT_JSON_H

#include "base/buffer.h"
#include "output/value_tree.h"

/* Set the first four members and zero the rest. */
struct json {
    struct buffer *out;
    size_t indented_depth;   /* members this deep or less get a line each; 0 writes one line */
    bool is_in_html;         /* escape '<' and '&' too, for a <script> element */
    struct value_tree *tree; /* if it is set, the values go there, and `out` only shows a failure */
    size_t depth;
    bool needs_comma;
};

/* The end of the outermost object or array also ends the line. */
void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

/* Invalid UTF-8 becomes U+FFFD, and whatever a terminal would obey is escaped. NULL text is null.
 */
void json_text(struct json *json, const char *key, const char *text);
void json_span(struct json *json, const char *key, struct span text);

/* Frees the text, and passes on its failure. */
void json_take_text(struct json *json, const char *key, struct buffer *text);

void json_integer(struct json *json, const char *key, int64_t value);
void json_unsigned(struct json *json, const char *key, uint64_t value);

/* A string of digits: many readers round numbers above 2^53, which is 104 days of nanoseconds. */
void json_timestamp(struct json *json, const char *key, int64_t timestamp_ns);

/* The shortest form that reads back as the same value; null if it is not finite. */
void json_real(struct json *json, const char *key, double value);

/* The text must be one JSON value. */
void json_verbatim(struct json *json, const char *key, struct span text);

void json_bool(struct json *json, const char *key, bool value);
void json_null(struct json *json, const char *key);

#endif
