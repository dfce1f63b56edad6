/* The native libraries inside an APK, or another zip file that an Android build makes. */
#ifndef SYMBOLS_APK_H
#define SYMBOLS_APK_H

#include "base/buffer.h"

struct archive;

bool apk_is_likely_name(const char *path);

/* NULL if the file is not a readable zip file. */
struct archive *apk_open(const char *path);

/* Accepts NULL. */
void apk_close(struct archive *apk);

/* Steps to the next library and returns its name, valid until the next step; NULL at the end. */
const char *apk_next_library(struct archive *apk);

/* Appends more of the current library to `out`, until that holds `size` bytes or the library
 * ends. False if the library is damaged or `out` has failed. */
bool apk_read(struct archive *apk, size_t size, struct buffer *out);

/* Appends the whole of one library. */
bool apk_extract(const char *path, const char *member, struct buffer *out);

#endif
