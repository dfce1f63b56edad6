/* The notes that R8 writes into a map, as comments that hold JSON. R8's doc/retrace.md defines
 * them. Its rewriteFrame and residualsignature notes say nothing of a profile's stacks. */
#ifndef SYMBOLS_R8_NOTES_H
#define SYMBOLS_R8_NOTES_H

#include "base/buffer.h"

/* Versions of the map format, as 100 times the major number plus the minor. */
enum {
    R8_VERSION_WITH_SYNTHESIZED = 100,
    R8_VERSION_WITH_OUTLINES = 200,
    R8_NEWEST_KNOWN_VERSION = 202,
};

enum r8_note_kind {
    R8_NOTE_NONE, /* a plain comment, or a note of no use here */
    R8_NOTE_VERSION,
    R8_NOTE_SOURCE_FILE,
    R8_NOTE_SYNTHESIZED,
    R8_NOTE_OUTLINE,
    R8_NOTE_OUTLINE_CALL,
};

struct r8_note {
    enum r8_note_kind kind;
    struct span value; /* the version, the file's name, or the inside of the positions' braces */
};

/* `comment` is what follows the '#'. A note that is newer than the map's version is a plain
 * comment. */
struct r8_note r8_note_parse(struct span comment, unsigned version);

/* A version that is no number, such as "experimental", is newer than any known. */
unsigned r8_note_version(const struct r8_note *note);

/* Appends pairs of varints: a line of the outline, and the caller's line that it stands for. */
void r8_note_append_positions(const struct r8_note *note, struct buffer *out);

#endif
