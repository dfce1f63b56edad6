#include "report/detail.h"

#include "profile/java_heap.h"
#include "report/folding.h"
#include "report/retained.h"
#include "report/sparse_table.h"

struct detail {
    struct names *names;
    struct stack_tree tree;
    struct folding folding;
    ARRAY(struct frame_node) nodes; /* those that the page gets */
    index_array folded_child;       /* by those, the [folded] below it, or 0 */
    index_array shown_node;         /* by the tree's node: itself, or what it is folded into */
    index_array shown_site;         /* by the folding's site: the page's number, or NO_INDEX */
    struct sparse_table stacks;
    struct sparse_table sites;
};

static void detail_free(struct detail *detail)
{
    stack_tree_free(&detail->tree);
    folding_free(&detail->folding);
    free(detail->nodes.items);
    free(detail->folded_child.items);
    free(detail->shown_node.items);
    free(detail->shown_site.items);
    sparse_table_free(&detail->stacks);
    sparse_table_free(&detail->sites);
}

static bool show_node(struct detail *detail, struct frame_node node, uint32_t *shown)
{
    *shown = (uint32_t)detail->nodes.count;
    return names_number_frame(detail->names, node.frame, &node.frame) &&
           array_append(&detail->nodes, node) && array_append(&detail->folded_child, 0);
}

static bool choose_nodes(struct detail *detail)
{
    const struct stack_tree *tree = &detail->tree;
    if (!array_extend_to(&detail->shown_node, tree->paths.nodes.count))
        return false;
    uint32_t *shown = detail->shown_node.items;
    bool ok = show_node(detail, (struct frame_node){0, FOLDED_FRAME}, &shown[0]);
    for (uint32_t i = 1; ok && i < tree->paths.nodes.count; i++) {
        struct frame_node node = tree->paths.nodes.items[i];
        uint32_t parent = shown[node.parent];
        if (!folding_keeps_node(&detail->folding, node.parent)) {
            shown[i] = parent;
        } else if (folding_keeps_node(&detail->folding, i)) {
            ok = show_node(detail, (struct frame_node){parent, node.frame}, &shown[i]);
        } else {
            shown[i] = detail->folded_child.items[parent];
            ok = shown[i] != 0 ||
                 show_node(detail, (struct frame_node){parent, FOLDED_FRAME}, &shown[i]);
            detail->folded_child.items[parent] = shown[i];
        }
    }
    return ok;
}

static bool choose_sites(struct detail *detail)
{
    for (size_t i = 0; i < detail->folding.sites.count; i++) {
        const struct weighed_site *site = table_at(&detail->folding.sites, i);
        struct site_names names = stack_tree_site_names(&detail->tree, site->key);
        uint32_t number = NO_INDEX;
        if ((folding_keeps_site(&detail->folding, site) &&
             !names_number_site(detail->names, &names, &number)) ||
            !array_append(&detail->shown_site, number))
            return false;
    }
    return true;
}

static bool choose_rows(struct detail *detail)
{
    const struct stack_tree *tree = &detail->tree;
    size_t count = tree->stacks.count;
    struct sparse_row *rows = allocate_zeroed(count, sizeof *rows);
    bool ok = rows != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        uint32_t thread = stack_tree_stack(tree, i)->key.thread;
        ok = thread == NO_INDEX || names_number_thread(detail->names, thread, &thread);
        rows[i] = (struct sparse_row){
            0, detail->shown_site.items[detail->folding.site_of_stack.items[i]], thread};
    }
    ok = ok && sparse_table_init(&detail->sites, tree->dataset, rows, count);
    for (size_t i = 0; ok && i < count; i++) {
        uint32_t node = stack_tree_stack(tree, i)->node;
        rows[i].node = detail->shown_node.items[node];
        rows[i].site = folding_keeps_node(&detail->folding, node) ? rows[i].site : NO_INDEX;
    }
    ok = ok && sparse_table_init(&detail->stacks, tree->dataset, rows, count);
    free(rows);
    return ok;
}

static bool add_step(void *context, uint32_t step, const struct profile *profile)
{
    struct detail *detail = context;
    const index_array *stacks = &detail->tree.stack_of_sample;
    return stack_tree_place(&detail->tree, step, profile) &&
           sparse_table_add(&detail->stacks, step, &profile->samples, stacks->items) &&
           sparse_table_add(&detail->sites, step, &profile->samples, stacks->items);
}

static bool write_tree(struct detail *detail, struct json *json, const char *key)
{
    json_begin_object(json, key);
    json_begin_array(json, "parentGaps");
    for (uint32_t i = 0; i < detail->nodes.count; i++)
        json_integer(json, NULL, i - detail->nodes.items[i].parent);
    json_end_array(json);
    json_begin_array(json, "frames");
    for (size_t i = 0; i < detail->nodes.count; i++)
        json_integer(json, NULL, detail->nodes.items[i].frame);
    json_end_array(json);
    json_integer(json, "foldedBelowPpm", detail->folding.folds_any ? detail->folding.below_ppm : 0);
    bool ok = sparse_table_write(&detail->stacks, json, "stacks");
    json_end_object(json);
    return ok;
}

/* Free the detail even after a failure. */
static bool detail_build(struct detail *detail, const struct dataset *dataset, size_t budget,
                         struct error *error)
{
    return stack_tree_build(&detail->tree, dataset, detail->names->caches, error) &&
           folding_plan(&detail->folding, &detail->tree, budget) && choose_nodes(detail) &&
           choose_sites(detail) && choose_rows(detail) &&
           dataset_replay(dataset, add_step, detail, error);
}

/* The compared sites begin with the table's rows. */
static void write_diff_rows(const struct detail *detail, struct json *json)
{
    const change_array *rows = &detail->tree.dataset->compared->changes;
    json_begin_array(json, "diffRows");
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct weighed_site *site = table_find(&detail->folding.sites, &i);
        uint32_t number =
            site ? detail->shown_site.items[table_index_of(&detail->folding.sites, site)]
                 : NO_INDEX;
        if (number == NO_INDEX)
            continue;
        json_begin_array(json, NULL);
        json_integer(json, NULL, number);
        json_bool(json, NULL, rows->items[i].is_noise);
        json_end_array(json);
    }
    json_end_array(json);
}

static bool list_classes(const struct detail *detail, shown_classes *classes)
{
    for (size_t i = 0; i < detail->shown_site.count; i++) {
        const struct weighed_site *site = table_at(&detail->folding.sites, i);
        struct shown_class shown = {stack_tree_site_names(&detail->tree, site->key).function,
                                    detail->shown_site.items[i], site->is_kept};
        if (shown.number != NO_INDEX && !array_append(classes, shown))
            return false;
    }
    return true;
}

/* Adds what it spends to `spent`. */
static bool write_dominators(struct dataset dataset, const shown_classes *classes,
                             struct names *names, size_t budget, size_t *spent, struct json *json,
                             struct error *error)
{
    struct profile *trees = allocate_zeroed(dataset.step_count, sizeof *trees);
    struct detail detail = {.names = names};
    dataset.profiles = trees;
    bool ok = trees && retained_write(&dataset, classes, trees, names, json, error) &&
              detail_build(&detail, &dataset, budget, error) &&
              write_tree(&detail, json, "dominators");
    *spent += detail.folding.numbers;
    detail_free(&detail);
    for (uint32_t step = 0; trees && step < dataset.step_count; step++)
        profile_free(&trees[step]);
    free(trees);
    return ok;
}

bool detail_write(const struct dataset *dataset, struct names *names, size_t *budget,
                  struct json *json, struct error *error)
{
    bool is_java = dataset->types.kind == T2P_KIND_JAVA_HEAP;
    bool has_dominators =
        is_java && !dataset->compared && java_heaps_are_stored(dataset->selection->trace);
    size_t tree_budget = has_dominators ? *budget / 2 : *budget;
    struct detail detail = {.names = names};
    shown_classes classes = {0};
    json_begin_object(json, NULL);
    bool ok = detail_build(&detail, dataset, tree_budget, error) &&
              write_tree(&detail, json, "tree") &&
              sparse_table_write(&detail.sites, json, "sites") &&
              (!is_java || list_classes(&detail, &classes));
    if (ok && dataset->compared) {
        write_diff_rows(&detail, json);
        ok = !dataset->compared->has_java_growth ||
             retained_write_compared(&dataset->compared->java_growth, &classes, names, json);
    }
    *budget = detail.folding.numbers;
    detail_free(&detail);
    ok = ok && (!has_dominators ||
                write_dominators(*dataset, &classes, names, tree_budget, budget, json, error));
    json_end_object(json);
    free(classes.items);
    return ok;
}
