#include "report/compared_sites.h"

static bool intern(struct compared_sites *compared, struct site_names names, uint32_t *number)
{
    compared->scratch.size = 0;
    site_identity_append(&compared->scratch, &names);
    *number = string_pool_intern(&compared->identities, buffer_span(&compared->scratch));
    return !compared->scratch.failed && *number != NO_INDEX &&
           (*number < compared->names.count || array_append(&compared->names, names));
}

bool compared_sites_init(struct compared_sites *compared, const struct diff_table *table)
{
    bool ok = true;
    for (uint32_t i = 0, number; ok && i < table->changes.count; i++)
        ok = intern(compared, table->changes.items[i].names, &number);
    return ok;
}

bool compared_sites_match(struct compared_sites *compared, enum side side,
                          const struct sites *sites, uint32_t *site)
{
    if (!array_extend_to(&compared->of_site[side], sites->table.count))
        return false;
    uint32_t *known = &compared->of_site[side].items[*site];
    if (*known == 0) {
        /* It may stand for several lines. */
        struct site_names names = sites_names(sites, *site);
        names.offset = names.line = 0;
        if (!intern(compared, names, known))
            return false;
        ++*known;
    }
    *site = *known - 1;
    return true;
}

void compared_sites_free(struct compared_sites *compared)
{
    string_pool_free(&compared->identities);
    free(compared->names.items);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        free(compared->of_site[side].items);
    buffer_free(&compared->scratch);
}
