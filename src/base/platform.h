/* All that goes beyond C11 and POSIX. */
#ifndef BASE_PLATFORM_H
#define BASE_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The cores that this process may run on; at least 1. */
unsigned platform_core_count(void);

/* A thread-safe strerror. The result may or may not live in `buffer`. */
const char *platform_errno_text(int errno_value, char *buffer, size_t size);

/* Fills up to 256 bytes unpredictably. On failure, errno says why. */
bool platform_random(void *bytes, size_t size);

/* Opens a new file that has no name, in the first of $SQLITE_TMPDIR, $TMPDIR, /var/tmp and /tmp
 * that takes one. Those are the places where SQLite keeps a query's. Returns -1 with errno set.
 * If `kept_path` is not NULL, the file keeps a name, which is written there. */
int platform_open_temporary(char *kept_path, size_t size);

/* Whether the open file is the one that Linux described so. A generation of 0 is any. */
bool platform_is_inode(int descriptor, uint32_t device_major, uint32_t device_minor, uint64_t inode,
                       uint64_t generation);

/* Says that a block from malloc will be used all over. A large one then gets huge pages, which
 * spare it most page faults and TLB misses. */
void platform_advise_dense(void *block, size_t size);

/* What to ask malloc for in place of `size`, for a block that will grow. Linux starts a mapping on
 * a huge page only if it fills whole ones, and otherwise breaks them up whenever realloc moves it.
 */
size_t platform_dense_size(size_t size);

/* Lets go of whole pages of a mapped file. Using them again would map them again. */
void platform_release_pages(void *pages, size_t size);

/* Has malloc give each large block its own pages, so that it grows without a copy and goes back to
 * the system when freed. This holds for the whole process, so it is not for the library. */
void platform_map_large_blocks(void);

#endif
