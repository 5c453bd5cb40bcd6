/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --from and --to: a first walk finds their instruction numbers, which make a window. */
#include <inttypes.h>
#include <string.h>

#include "common/number.h"
#include "common/source_line.h"
#include "filter/base/short_name.h"
#include "filter/profile/mode.h"
#include "filter/walk/walk.h"
#include "select.h"

#define NEVER UINT64_MAX
#define MAX_LISTED 4

enum { FROM, TO, NBOUNDS };

struct bound {
    struct tf_place place; /* owns its text, which has any line */
    bool *insns;           /* by instruction: whether it is at the place; NULL when not given */
    uint64_t *npassed;     /* by process */
    uint64_t *at;          /* by process, or NEVER */
};

struct bound_search {
    struct bound bounds[NBOUNDS];
    uint32_t only_process;
};

/* By symbol: the address within it that `name` plus `offset` stands for, or NEVER. */
static uint64_t *find_addresses(const tf_profile *profile, const char *name, uint64_t offset)
{
    const struct tr_tables *tables = profile->tables;
    uint64_t *addresses = g_new(uint64_t, tables->symbols->len);
    for (uint32_t number = 0; number < tables->symbols->len; number++) {
        const struct tr_symbol *symbol = tr_symbol_at(tables, number);
        addresses[number] = NEVER;
        if (tf_symbol_answers_to(profile, number, name) && !tr_fragment_suffix(symbol->name))
            addresses[symbol->owner == TR_NONE ? number : symbol->owner] = symbol->address + offset;
    }
    return addresses;
}

static void add_by_name(const tf_profile *profile, const char *name, uint64_t offset, GArray *found)
{
    const struct tr_tables *tables = profile->tables;
    g_autofree uint64_t *addresses = find_addresses(profile, name, offset);
    for (uint32_t insn = 0; insn < tables->insns->len; insn++) {
        uint32_t owner = tf_insn_symbol(profile->names, insn);
        if (owner != TR_NONE &&
            addresses[owner] == tf_insn_address(tables, tr_insn_at(tables, insn)))
            g_array_append_val(found, insn);
    }
}

static void add_by_address(const tf_profile *profile, const char *module, uint64_t address,
                           GArray *found)
{
    const struct tr_tables *tables = profile->tables;
    for (uint32_t number = 0; number < tables->insns->len; number++) {
        const struct tr_insn *insn = tr_insn_at(tables, number);
        if ((insn->vaddr == address || tf_insn_address(tables, insn) == address) &&
            (!module || g_strcmp0(module, tf_module_name(tables, insn->module)) == 0))
            g_array_append_val(found, number);
    }
}

/* NAME, ADDRESS, NAME+OFFSET or MODULE+ADDRESS, tried in that order. */
static GArray *find_insns(const tf_profile *profile, const char *text)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    const char *plus = strrchr(text, '+');
    g_autofree char *stem = plus ? g_strndup(text, plus - text) : NULL;
    uint64_t number;
    add_by_name(profile, text, 0, found);
    if (!found->len && tr_parse_address(text, &number))
        add_by_address(profile, NULL, number, found);
    if (!found->len && plus && tr_parse_count(plus + 1, &number))
        add_by_name(profile, stem, number, found);
    if (!found->len && plus && tr_parse_address(plus + 1, &number))
        add_by_address(profile, stem, number, found);
    return found;
}

/* Of several matches, a function beats its stub, and the program a library. */
static int merit(const tf_profile *profile, const bool *programs, uint32_t number)
{
    const struct tr_insn *insn = tr_insn_at(profile->tables, number);
    if (insn->symbol != TR_NONE &&
        tr_symbol_at(profile->tables, insn->symbol)->kind == TR_SYMBOL_STUB)
        return 1 + (insn->module != TR_NONE && programs[insn->module]);
    return 3 + (insn->module != TR_NONE && programs[insn->module]);
}

static void keep_best(const tf_profile *profile, const struct tf_counts *ran, GArray *found)
{
    g_autofree bool *programs = tf_find_programs(profile->tables);
    uint32_t *insns = (uint32_t *)found->data;
    guint nkept = 0;
    int best = 1;
    for (guint i = 0; i < found->len; i++) {
        int own = ran->insns[insns[i]] ? merit(profile, programs, insns[i]) : 0;
        if (own > best)
            nkept = 0;
        best = MAX(best, own);
        if (own == best)
            insns[nkept++] = insns[i];
    }
    g_array_set_size(found, nkept);
}

static bool check_one_place(const tf_profile *profile, const char *text, const GArray *found,
                            GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < found->len && g_hash_table_size(seen) < MAX_LISTED; i++) {
        uint32_t number = g_array_index(found, uint32_t, i);
        const struct tr_insn *insn = tr_insn_at(profile->tables, number);
        const char *module = tf_module_name(profile->tables, insn->module);
        g_autofree char *location = tf_insn_location(profile->names, number);
        g_autofree char *symbol = tf_short_name(location ? location : "no symbol", TF_NAME_WIDTH);
        g_autofree char *spelling =
            g_strdup_printf("%s%s0x%" PRIx64, module ? module : "", module ? "+" : "",
                            tf_insn_address(profile->tables, insn));
        if (g_hash_table_add(seen, g_strdup(spelling)))
            g_string_append_printf(list, "%s%s (%s)", list->len ? ", " : "", spelling, symbol);
    }
    return g_hash_table_size(seen) == 1 ||
           tf_fail(error, "'%s' is in several places; name one, such as %s", text, list->str);
}

static bool names_symbol(const tf_profile *profile, const char *text)
{
    for (uint32_t symbol = 0; symbol < profile->tables->symbols->len; symbol++)
        if (tf_symbol_answers_to(profile, symbol, text))
            return true;
    return false;
}

static bool fail_unknown(const tf_profile *profile, const char *text, GError **error)
{
    g_autofree char *near = tf_suggest_symbol(profile, text, false);
    return tf_fail(error, "no logged instruction is at '%s'%s", text,
                   !*near && g_str_has_prefix(text, ".L") ? "; -Wa,-L keeps .L labels" : near);
}

static bool is_stub(const tf_profile *profile, uint32_t insn)
{
    uint32_t symbol = tf_insn_symbol(profile->names, insn);
    return symbol != TR_NONE && tr_symbol_at(profile->tables, symbol)->kind == TR_SYMBOL_STUB;
}

/* Where a function is unlogged and has no stub, each call of it through the GOT stands for it. */
static bool add_got_calls(const tf_profile *profile, const char *name, bool *insns)
{
    bool found = false;
    for (uint32_t insn = 0; insn < profile->tables->insns->len; insn++) {
        uint32_t callee = profile->functions->owners[insn].callee;
        if (callee &&
            tf_symbol_answers_to(profile, tf_function_at(profile->functions, callee)->symbol, name))
            found = insns[insn] = true;
    }
    return found;
}

/* For a place that names no code. FILE:LINE was read as a name and an occurrence. */
static bool find_line(struct tf_place *place, const tf_profile *profile,
                      const struct tf_counts *ran, GArray *found, GError **error)
{
    g_autofree char *text = g_strdup(place->text);
    if (names_symbol(profile, text))
        return tf_fail(error, "'%s' was never reached%s", text, tf_mode_advice(profile));
    uint32_t line;
    g_autofree char *file = tr_source_line_parse(text, &line);
    if (!file && place->occurrence) {
        g_free(place->text);
        *place = (struct tf_place){ g_strdup_printf("%s:%" PRIu64, text, place->occurrence), 0 };
        file = tr_source_line_parse(place->text, &line);
    }
    bool is_like_file = file && strchr(file + 1, '.');
    if (file && tf_find_line(profile, ran, file, line, found, is_like_file ? error : NULL))
        return true;
    return !is_like_file && fail_unknown(profile, text, error);
}

static bool open_bound(struct bound *bound, const tf_profile *profile, const struct tf_place *place,
                       uint64_t otherwise, GError **error)
{
    const char *text = place->text;
    bound->place = (struct tf_place){ g_strdup(text), place->occurrence };
    uint32_t nprocesses = profile->tables->processes->len;
    bound->npassed = g_new0(uint64_t, nprocesses);
    bound->at = g_new(uint64_t, nprocesses);
    for (uint32_t process = 0; process < nprocesses; process++)
        bound->at[process] = text ? NEVER : otherwise;
    if (!text)
        return true;
    g_autoptr(GArray) found = find_insns(profile, text);
    struct tf_selection whole = tf_selection_whole(&profile->selection);
    g_autoptr(tf_counts) ran = tf_counts_new(profile->trace, &whole, false, error);
    if (!ran)
        return false;
    keep_best(profile, ran, found);
    bound->insns = g_new0(bool, profile->tables->insns->len);
    bool is_unlogged = !found->len || is_stub(profile, g_array_index(found, uint32_t, 0));
    bool has_got_calls = is_unlogged && add_got_calls(profile, text, bound->insns);
    bool is_code = found->len || has_got_calls;
    if (!is_code && !find_line(&bound->place, profile, ran, found, error))
        return false;
    for (guint i = 0; i < found->len; i++)
        bound->insns[g_array_index(found, uint32_t, i)] = true;
    return !is_code || !found->len || check_one_place(profile, text, found, error);
}

/* Counts one pass. With no occurrence given, the bound is the first pass that is `eligible`. */
static void pass(struct bound *bound, uint32_t process, uint64_t at, bool eligible)
{
    uint64_t wanted = bound->place.occurrence;
    bound->npassed[process]++;
    if (bound->at[process] == NEVER && (wanted ? bound->npassed[process] == wanted : eligible))
        bound->at[process] = at;
}

static bool search_event(const struct tf_walk_event *event, void *data)
{
    struct bound_search *search = data;
    struct bound *from = &search->bounds[FROM], *to = &search->bounds[TO];
    uint32_t process = event->process;
    for (uint32_t i = 0; event->insns && i < event->ninsns; i++) {
        if (to->insns && to->insns[event->insns[i]])
            pass(to, process, event->at + i, from->at[process] != NEVER);
        if (from->insns && from->insns[event->insns[i]])
            pass(from, process, event->at + i, true);
    }
    return process != search->only_process || from->at[process] == NEVER ||
           (to->insns && to->at[process] == NEVER);
}

static uint64_t most_passes(const tf_profile *profile, const struct bound *bound)
{
    uint64_t most = 0;
    for (uint32_t process = 0; process < profile->tables->processes->len; process++)
        most = MAX(most, bound->npassed[process]);
    return most;
}

static bool check_reached(const tf_profile *profile, const struct bound *bound, GError **error)
{
    uint64_t most = most_passes(profile, bound);
    uint64_t wanted = MAX(bound->place.occurrence, 1);
    return !bound->insns || most >= wanted ||
           tf_fail(error, "'%s' has no occurrence %" PRIu64 ": it was reached %" PRIu64 " time%s",
                   bound->place.text, wanted, most, most == 1 ? "" : "s");
}

static bool narrow(tf_profile *profile, const struct bound *from, const struct bound *to,
                   GError **error)
{
    bool unclosed = false;
    for (uint32_t process = 0; process < profile->tables->processes->len; process++) {
        struct tf_window *window = &profile->selection.windows[process];
        if (from->at[process] != NEVER && to->at[process] < from->at[process])
            return tf_fail(error, "--to comes before --from: both count from the program's start");
        unclosed |= to->insns && from->at[process] != NEVER && to->at[process] == NEVER &&
                    tf_selection_has_process(&profile->selection, process);
        window->start = MAX(window->start, from->at[process]);
        window->end = MIN(window->end, to->at[process]);
    }
    if (unclosed)
        g_ptr_array_add(profile->warnings,
                        g_strdup_printf("'%s' was not reached after the selection's start, so it "
                                        "runs to the end",
                                        to->place.text));
    return true;
}

bool tf_select_between(tf_profile *profile, const struct tf_place *from, const struct tf_place *to,
                       GError **error)
{
    struct tf_selection threads = tf_selection_whole(&profile->selection);
    threads.thread = profile->selection.thread;
    struct bound_search search = { .only_process = threads.process };
    struct bound *bounds = search.bounds;
    bool done = open_bound(&bounds[FROM], profile, from, 0, error) &&
                open_bound(&bounds[TO], profile, to, NEVER, error) &&
                tf_walk(profile->trace, &threads, search_event, &search, error) &&
                check_reached(profile, &bounds[FROM], error) &&
                check_reached(profile, &bounds[TO], error) &&
                narrow(profile, &bounds[FROM], &bounds[TO], error);
    for (struct bound *bound = bounds; bound < bounds + NBOUNDS; bound++) {
        g_free(bound->place.text);
        g_free(bound->insns);
        g_free(bound->npassed);
        g_free(bound->at);
    }
    return done;
}
