/* How info, top, leaks and diff name the same things, in text and in JSON. */
#ifndef CLI_DESCRIBE_H
#define CLI_DESCRIBE_H

#include "analysis/groups.h"
#include "cli/answer.h"
#include "output/table.h"
#include "output/units.h"

/* "heap", "perf" or "java_heap". */
const char *describe_kind(uint32_t kind);

/* A member that is null where the text is "". */
void describe_known_json(struct json *json, const char *key, const char *text);

/* The members pid and process. */
void describe_process_json(struct json *json, const struct trace *trace, uint32_t process);

/* Appends "pid 42 (name), heap libc.malloc". */
void describe_heap(struct buffer *out, const struct trace *trace, uint32_t heap);
void describe_heap_json(struct json *json, const struct trace *trace, uint32_t heap);

/* Appends the events that triggered a group's perf samples. */
void describe_events(struct buffer *out, const struct selection *selection,
                     const struct group *group);

/* Appends the group's processes, and its dump or its events. */
void describe_group(struct buffer *out, const struct selection *selection,
                    const struct group *group);

/* An array, with each of the group's processes and its dump. */
void describe_group_json(struct json *json, const char *key, const struct selection *selection,
                         const struct group *group);

/* Adds a cell, with long names shortened. */
void describe_site(struct answer *answer, struct text_table *table, const char *prefix,
                   const struct site_names *site);
void describe_site_json(struct json *json, const struct site_names *site);

#endif
