#include "java/hprof_format.h"

#include "base/text.h"

unsigned hprof_element_type(const char *class_name)
{
    for (unsigned type = HPROF_BOOLEAN; type < HPROF_VALUE_TYPE_END; type++) {
        const char *name = hprof_primitive(type).name;
        if (text_starts_with(class_name, name) && strcmp(class_name + strlen(name), "[]") == 0)
            return type;
    }
    return 0;
}
