/* The part of an import that puts the object graphs of Java dumps together again. */
#ifndef DATABASE_IMPORT_JAVA_H
#define DATABASE_IMPORT_JAVA_H

#include "database/reader.h"
#include "store/recorder.h"

/* Processes, Java classes and dumps must have been read. */
bool import_java_graphs(struct database_reader *reader, struct recorder *recorder);

#endif
