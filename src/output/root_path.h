/* A Java object's path from a root, as why, top, diff and leaks show it. */
#ifndef OUTPUT_ROOT_PATH_H
#define OUTPUT_ROOT_PATH_H

#include "analysis/root_paths.h"
#include "output/json.h"
#include "output/text_page.h"

/* The members held, root, holder and steps. */
void root_path_write_json(struct json *json, const struct root_path *path);

/* The same as an object, or null if `path` is NULL. */
void root_path_write_member(struct json *json, const char *key, const struct root_path *path);

/* The members live_bytes and so on; `count_key` names the number of instances. */
void class_sizes_write_json(struct json *json, const char *count_key,
                            const struct class_sizes *sizes);

/* A string, since ids can be too large for a JSON number. */
void object_id_write_json(struct json *json, const char *key, uint64_t id);

/* A table of classes and their paths in short. It starts zeroed, but for its indent. Finishing it
 * writes it after an empty line, unless it has no row. */
void holder_table_add(struct text_page *page, struct text_table *table, const char *class_name,
                      const struct root_path *path);
void holder_table_finish(struct text_page *page, struct text_table *table);

/* Appends, for example, "static demo.Bus.listeners". Not escaped. */
void path_step_append(struct buffer *out, const struct path_step *step);

/* Writes the path in full, a step on each line. */
void root_path_write_steps(struct text_page *page, const struct root_path *path);

#endif
