/* The frames, sites and threads that the page gets. They are numbered as they are first mentioned,
 * so that what is folded away takes no room. */
#ifndef REPORT_NAMES_H
#define REPORT_NAMES_H

#include "analysis/difference.h"
#include "output/json.h"
#include "report/frames.h"

struct names {
    struct frames frames;
    struct frame_cache caches[SIDE_COUNT];
    struct string_pool strings;
    index_array number_of_frame; /* by frame, 1 plus its number, or 0 */
    index_array shown_frames;
    struct table sites;
    struct table threads;
    struct buffer scratch;
};

/* The second of `sites` is NULL without a comparison. Like every function here, false if memory
 * runs out. Free the names even then, and do not move them. */
bool names_init(struct names *names, struct sites *const sites[SIDE_COUNT]);
void names_free(struct names *names);

/* Each gives the number that the page knows it by. */
bool names_number_frame(struct names *names, uint32_t frame, uint32_t *number);
bool names_number_site(struct names *names, const struct site_names *site, uint32_t *number);
bool names_number_thread(struct names *names, uint32_t thread, uint32_t *number);

/* Moves the text in `scratch` to the strings. */
bool names_add_scratch(struct names *names, uint32_t *index);

/* Writes the frames, strings, sites and threads of page/data.js's Index. */
bool names_write(struct names *names, struct json *json);

/* The page has -1 for NO_INDEX. */
static inline int64_t page_number(uint32_t number)
{
    return number == NO_INDEX ? -1 : (int64_t)number;
}

#endif
