/* JSON that a trace holds as text, which can go into ours only once it is known to be sound. */
#ifndef TIMELINE_JSON_CHECK_H
#define TIMELINE_JSON_CHECK_H

#include "output/json.h"

/* Writes the text as a value if it is exactly one, nested at most 64 deep, and else as a string. */
void json_foreign_value(struct json *json, const char *key, struct span text);

#endif
