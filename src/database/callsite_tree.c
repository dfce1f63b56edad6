/* Most callsites have one child, which was added right after them. So only the callsites at which
 * a callstack left the tree need a place in the hash table: at most one a callstack. */
#include "database/callsite_tree.h"

#include "symbols/java_stacks.h"

struct branch {
    struct branch_key {
        uint32_t parent;
        uint32_t frame;
    } key;
    uint32_t callsite;
};

static bool add_callstack(struct callsite_tree *tree, struct table *branches,
                          const struct callstack *row, uint32_t *leaf)
{
    uint32_t parent = NO_INDEX, depth = 0;
    for (; depth < callstack_depth(row); depth++) {
        struct branch_key key = {parent, callstack_frame(row, depth)};
        uint32_t next = parent == NO_INDEX ? 0 : parent + 1;
        if (next < tree->callsites.count && tree->callsites.items[next].parent == parent &&
            tree->callsites.items[next].frame == key.frame) {
            parent = next;
            continue;
        }
        bool added;
        struct branch *branch = table_intern(branches, &key, &added);
        if (!branch)
            return false;
        if (added) {
            branch->callsite = (uint32_t)tree->callsites.count;
            break;
        }
        parent = branch->callsite;
    }
    for (; depth < callstack_depth(row); depth++) {
        if (!array_append(&tree->callsites,
                          (struct callsite){parent, callstack_frame(row, depth), depth}))
            return false;
        parent = (uint32_t)tree->callsites.count - 1;
    }
    *leaf = parent;
    return true;
}

bool callsite_tree_build(struct callsite_tree *tree, const struct filtered_rows *filtered,
                         struct error *error)
{
    struct table branches = TABLE_OF(struct branch);
    struct scan scan = store_scan(filtered->trace->store, STORE_CALLSTACKS, error);
    index_array restored = {0};
    bool ok = true;
    for (struct callstack row; ok && scan_next(&scan, &row);) {
        uint32_t leaf = NO_INDEX;
        ok = (!filtered->keeps_callstack[tree->leaves.count] ||
              (java_stack_restore(&filtered->trace->names, &row, &restored) &&
               add_callstack(tree, &branches, &row, &leaf))) &&
             array_append(&tree->leaves, leaf);
    }
    free(restored.items);
    table_free(&branches);
    return scan_end(&scan) && ok;
}

void callsite_tree_free(struct callsite_tree *tree)
{
    free(tree->callsites.items);
    free(tree->leaves.items);
}
