/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whether two runs can be compared. */
#include <inttypes.h>
#include <string.h>

#include "common/range.h"
#include "filter/profile/blind_spots.h"
#include "parts.h"

#define add_text(list, ...) g_ptr_array_add(list, g_strdup_printf(__VA_ARGS__))

void tf_diff_object_to_run(enum tf_side which, const json_t *summary, GPtrArray *objections)
{
    const char *side = tf_side_words[which];
    const char *stopped = tf_text_at(summary, "stopped");
    int signal = (int)tf_number_at(summary, "signal");
    if (!json_is_true(json_object_get(summary, "complete")))
        add_text(objections, "the %s run is incomplete (%s)", side, stopped ? stopped : "unknown");
    else if (signal)
        add_text(objections, "the %s run crashed with signal %d (%s)", side, signal,
                 g_strsignal(signal));
    else if (!tf_number_at(summary, "total") && !tf_run_benchmarks(summary, TF_OF_FUNCTIONS))
        add_text(objections, "no instructions of the %s run are selected", side);
}

static char *canonical_range(const char *text)
{
    struct tr_range range;
    if (tr_range_parse(text, &range) || range.kind == TR_RANGE_LIBRARY)
        return g_ascii_strdown(text, -1);
    if (range.kind == TR_RANGE_ADDRESSES)
        return g_strdup_printf("0x%" PRIx64 "-0x%" PRIx64, range.low, range.high);
    return g_strdup(range.kind == TR_RANGE_ALL ? "all" : "text");
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Neither order nor repetition matters in any list that is compared. */
static char *describe_set(const json_t *list, bool of_ranges)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_array_size(list); i++) {
        g_autofree char *word = tf_cell_printable(json_array_get(list, i));
        g_ptr_array_add(words, of_ranges ? canonical_range(word) : g_strdup(word));
    }
    g_ptr_array_sort(words, by_text);
    GString *text = g_string_new(words->len ? "" : "none");
    for (guint i = 0; i < words->len; i++)
        if (!i || !g_str_equal(words->pdata[i - 1], words->pdata[i]))
            g_string_append_printf(text, "%s%s", i ? " " : "", (char *)words->pdata[i]);
    return g_string_free(text, FALSE);
}

static char *describe(const json_t *summary, const char *key)
{
    const json_t *value = json_object_get(summary, key);
    if (!value || json_is_null(value) || json_is_array(value))
        return describe_set(value, g_str_equal(key, "ranges"));
    return tf_cell_printable(value);
}

/* `keys` holds pairs of a key and what to call its values, and ends with NULL. */
static void compare(const json_t *old, const json_t *new, const char *const *keys, GPtrArray *found)
{
    for (; *keys; keys += 2) {
        g_autofree char *before = describe(old, keys[0]), *after = describe(new, keys[0]);
        if (!g_str_equal(before, after))
            add_text(found, "the %s differ (old %s, new %s)", keys[1], before, after);
    }
}

bool tf_diff_has_more_inlining(const json_t *summary, const json_t *other)
{
    return json_is_true(json_object_get(summary, "inlined_copies")) &&
           !json_is_boolean(json_object_get(other, "inlined_copies"));
}

void tf_diff_objections(const json_t *old, const json_t *new, GPtrArray *objections)
{
    static const char *const keys[] = {
        "cpu",       "CPU models", "ranges", "ranges",           "seed", "seeds",
        "selection", "selections", "thread", "selected threads", NULL
    };
    tf_diff_object_to_run(TF_OLD, old, objections);
    tf_diff_object_to_run(TF_NEW, new, objections);
    compare(old, new, keys, objections);
    const char *before = tf_text_at(old, "cycle_model"), *after = tf_text_at(new, "cycle_model");
    if (before && after &&
        g_str_has_suffix(before, "--physical") != g_str_has_suffix(after, "--physical"))
        add_text(objections, TF_UNEVEN_ADDRESSES);
    else if (before && after)
        compare(old, new, (const char *[]){ "cycle_model", "caches or weights", NULL }, objections);
    if (tf_diff_has_more_inlining(old, new))
        add_text(objections, "the baseline counts --function's inlined copies, which the new side "
                             "cannot know of (it needs its build's DWARF, and no --no-inlines)");
    if (json_is_null(json_object_get(old, "space")) != json_is_null(json_object_get(new, "space")))
        add_text(objections, "only one side counts all processes (--cr3 all)");
    if (json_is_true(json_object_get(old, "only_regions")) !=
        json_is_true(json_object_get(new, "only_regions")))
        add_text(objections, "only one side was recorded with --only-regions");
}

/* Returns whether it told of both sides. */
static bool warn_of_children(const json_t *old, const json_t *new, GPtrArray *found)
{
    json_int_t before = tf_count_at(old, "other_processes"),
               after = tf_count_at(new, "other_processes");
    if (before <= 0 && after <= 0)
        return false;
    g_autofree char *amount =
        before < 0 ? tf_grouped(after) : tf_diff_describe_change(before, after);
    if (before < 0)
        add_text(found,
                 TF_CHILDREN_LEFT_OUT
                 ": they ran %s instructions, and the baseline does "
                 "not say how many before; save it again, and compare, with --cr3 all",
                 amount);
    else
        add_text(found, TF_CHILDREN_LEFT_OUT ": their instructions went %s; --cr3 all counts them",
                 amount);
    return true;
}

static bool is_much_spinning(const json_t *summary)
{
    return tf_count_at(summary, "spinning") >
           tf_number_at(summary, "total") / 100 * TF_MAX_QUIET_SPIN_PERCENT;
}

static void warn_of_spinning(const json_t *old, const json_t *new, GPtrArray *found)
{
    json_int_t before = tf_count_at(old, "spinning"), after = tf_count_at(new, "spinning");
    if (before < 0 || after < 0 || before > tf_number_at(old, "total") ||
        (!is_much_spinning(old) && !is_much_spinning(new)))
        return;
    g_autofree char *change = tf_diff_describe_change(tf_number_at(old, "total") - before,
                                                      tf_number_at(new, "total") - after);
    add_text(found, "without what spun in PAUSE loops, the total went %s", change);
}

void tf_diff_pass_on_warnings(enum tf_side side, const json_t *summary, bool told_of_children,
                              GPtrArray *found)
{
    const json_t *warnings = json_object_get(summary, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const char *text = json_string_value(json_array_get(warnings, i));
        if (text && !(told_of_children && g_str_has_prefix(text, TF_CHILDREN_LEFT_OUT)))
            add_text(found, "%s: %s", tf_side_words[side], text);
    }
}

static bool is_of_first_release(const json_t *summary)
{
    const char *release = tf_text_at(summary, "release");
    return !release || g_str_equal(release, TR_FIRST_RELEASE);
}

/* A user's own guest names no kernel, and its totals did not move. */
static void warn_of_releases(const json_t *old, const json_t *new, GPtrArray *found)
{
    static const char *const keys[] = { "release", "releases of trfilter", NULL };
    if (!is_of_first_release(old) && !is_of_first_release(new))
        compare(old, new, keys, found);
    else if (is_of_first_release(old) != is_of_first_release(new) && tf_text_at(old, "kernel"))
        add_text(found,
                 "the %s run is of release " TR_FIRST_RELEASE
                 ", whose totals also depend on the host's other "
                 "libraries and on its file times; record it again",
                 is_of_first_release(old) ? "old" : "new");
}

static void warn_of_uncounted_kernel(const json_t *old, const json_t *new, GPtrArray *found)
{
    bool old_lacks = tf_count_at(old, "kernel_instructions") < 0;
    if (old_lacks != (tf_count_at(new, "kernel_instructions") < 0) &&
        is_of_first_release(old) == is_of_first_release(new))
        add_text(found,
                 "the %s run has no count of the kernel's instructions, so those are not compared; "
                 "record it again",
                 old_lacks ? "old" : "new");
}

void tf_diff_warnings(const json_t *old, const json_t *new, enum tf_metric metric, GPtrArray *found)
{
    static const char *const keys[] = {
        "exit_status", "exit statuses",     "env",    "environments",   "memory", "memory sizes",
        "stack",       "stack sizes",       "kernel", "kernels",        "bochs",  "Bochs versions",
        "tty",         "terminals (--tty)", "root",   "roots (--root)", NULL,
    };
    compare(old, new, keys, found);
    warn_of_releases(old, new, found);
    warn_of_uncounted_kernel(old, new, found);
    tf_diff_warn_of_hidden_work((struct tf_benchmark[]){ { old, old }, { new, new } }, metric,
                                found);
    warn_of_spinning(old, new, found);
    bool told_of_children = warn_of_children(old, new, found);
    tf_diff_pass_on_warnings(TF_OLD, old, told_of_children, found);
    tf_diff_pass_on_warnings(TF_NEW, new, told_of_children, found);
}
