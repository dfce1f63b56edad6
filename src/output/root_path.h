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

/* Adds the path in short as a cell. */
void root_path_add_cell(struct text_page *page, struct text_table *table,
                        const struct root_path *path);

/* Writes the path in full, a step on each line. */
void root_path_write_steps(struct text_page *page, const struct root_path *path);

#endif
