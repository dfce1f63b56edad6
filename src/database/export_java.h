/* Fills the tables of Java heaps. */
#ifndef DATABASE_EXPORT_JAVA_H
#define DATABASE_EXPORT_JAVA_H

#include "database/row_writer.h"

/* Fails if some of the tables would be empty only because the objects were never stored. */
bool check_java_tables(const struct row_writer *writer, uint32_t tables);

bool write_java_classes(struct row_writer *writer);
bool write_java_labels(struct row_writer *writer);
bool write_java_nodes(struct row_writer *writer);
bool write_java_fields(struct row_writer *writer);
bool write_java_graphs(struct row_writer *writer);
bool write_java_superclasses(struct row_writer *writer);
bool write_java_objects(struct row_writer *writer);
bool write_java_roots(struct row_writer *writer);
bool write_java_references(struct row_writer *writer);

#endif
