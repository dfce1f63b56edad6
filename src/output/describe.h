/* How info, top, leaks and diff name the same things, in text and in JSON. */
#ifndef OUTPUT_DESCRIBE_H
#define OUTPUT_DESCRIBE_H

#include "analysis/titles.h"
#include "analysis/tree.h"
#include "output/json.h"
#include "output/text_page.h"

/* "heap", "perf" or "java_heap". */
const char *describe_kind(uint32_t kind);

/* A member that is null where the text is "". */
void describe_known_json(struct json *json, const char *key, const char *text);

/* The members pid and process. */
void describe_process_json(struct json *json, const struct trace *trace, uint32_t process);

/* The members kind, heap, pid and process. */
void describe_heap_json(struct json *json, const struct trace *trace, uint32_t heap);

/* An array, with each of the group's processes and its dump. */
void describe_group_json(struct json *json, const char *key, const struct selection *selection,
                         const struct group *group);

/* Adds a cell, with long names shortened. */
void describe_site(struct text_page *page, struct text_table *table, const char *prefix,
                   const struct site_names *site);
void describe_site_json(struct json *json, const struct site_names *site);

/* Adds the cell of a tree's next row. `indents` starts empty, and the caller frees it. */
void describe_tree_row(struct text_page *page, struct text_table *table, const struct tree_row *row,
                       index_array *indents);
void describe_tree_row_json(struct json *json, const struct tree_row *row);

/* The word in capitals. */
struct figure describe_heading(const char *word);

/* What a table is of: its kind, and its heap or its event. */
void describe_subject_json(struct json *json, const struct group *group,
                           const struct sample_types *types);

#endif
