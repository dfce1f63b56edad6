/* Tells the user where a selection differs from what they may expect. */
#ifndef PROFILE_SELECTION_NOTES_H
#define PROFILE_SELECTION_NOTES_H

#include "profile/selection.h"

/* `numbers` are the dumps that get no file because nothing changed in them. */
bool selection_note_unchanged(const struct trace *trace, const struct heap *heap,
                              const index_array *numbers, struct warnings *warnings);

/* Warns of listed values that matched nothing, of options that had nothing to act on, and of
 * samples that are not CPU time. */
bool selection_note_surprises(const struct selection *selection, struct warnings *warnings);

#endif
