/* What Chrome says of itself and of the machine. */
#ifndef TIMELINE_CHROME_METADATA_H
#define TIMELINE_CHROME_METADATA_H

#include "timeline/recording.h"

/* Keeps the metadata of a ChromeEventBundle. Of several with one name, the first stays. */
bool chrome_metadata_add(struct recording *recording, struct span bundle);

#endif
