/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host_times.h"

#include "common/search.h"
#include "host.h"
#include "tree.h"

/* Times from 2004 move back by 34 years, which serves until 2057. Earlier ones are squeezed. */
#define PIVOT (INT64_C(1) << 30)
#define SQUEEZE 1024
#define SHIFT (PIVOT - PIVOT / SQUEEZE - 1)

struct clocks {
    struct timespec guest, host;
};

void rec_times_init(struct rec_times *times, bool are_exact)
{
    *times = (struct rec_times){ .after_first_exec = are_exact ? REC_TIMES_EXACT : REC_TIMES_FIXED,
                                 .clocks = g_array_new(false, false, sizeof(struct clocks)),
                                 .views = g_hash_table_new(NULL, NULL),
                                 .ordered = g_hash_table_new(NULL, NULL) };
}

void rec_times_clear(struct rec_times *times)
{
    g_array_unref(times->clocks);
    g_hash_table_unref(times->views);
    g_hash_table_unref(times->ordered);
}

/* Files are stamped by the coarse clock, so a pair is kept only at each of its ticks. */
void rec_times_note_clock(struct rec_fs *fs)
{
    GArray *all = fs->times.clocks;
    struct clocks now = { .guest = fs->now };
    clock_gettime(CLOCK_REALTIME_COARSE, &now.host);
    if (!all->len ||
        rec_time_is_before(g_array_index(all, struct clocks, all->len - 1).host, now.host))
        g_array_append_val(all, now);
}

static struct timespec host_clock_at(const struct rec_fs *fs, struct timespec guest_time)
{
    const struct clocks *all = (const struct clocks *)fs->times.clocks->data;
    uint32_t after = TR_PARTITION_POINT(fs->times.clocks->len,
                                        !rec_time_is_before(guest_time, all[middle].guest));
    return all[MAX(after, 1) - 1].host;
}

static enum rec_time_view view_needed_by(const char *program_name)
{
    static const char *const compare[] = { "make", "gmake", "bmake", "remake", NULL };
    static const char *const store[] = { "ninja", "ninja-build", "samu", "cargo", NULL };
    return g_strv_contains(compare, program_name) ? REC_TIMES_ORDERED
           : g_strv_contains(store, program_name) ? REC_TIMES_EXACT
                                                  : REC_TIMES_FIXED;
}

void rec_times_note_exec(struct rec_fs *fs, uint32_t thread, const char *program_name)
{
    struct rec_times *times = &fs->times, before = *times;
    enum rec_time_view needed = view_needed_by(program_name);
    if (!times->usual)
        times->usual = times->after_first_exec ? times->after_first_exec : needed;
    /* The kernel opens the program's loader next, in the same way, so nothing is taken back. */
    if (needed)
        g_hash_table_insert(times->views, GUINT_TO_POINTER(thread), GUINT_TO_POINTER(needed));
    times->is_mixed |= needed && needed != times->usual;
    if (times->usual != before.usual || times->is_mixed != before.is_mixed) {
        times->next_notice = 1;
        times->notices_end = fs->numbered->len;
    }
}

enum rec_time_view rec_times_view(const struct rec_fs *fs, uint32_t thread)
{
    void *own = g_hash_table_lookup(fs->times.views, GUINT_TO_POINTER(thread));
    return own ? GPOINTER_TO_UINT(own) : fs->times.usual;
}

struct timespec rec_time_in_view(struct timespec host_time, enum rec_time_view view)
{
    if (view != REC_TIMES_ORDERED)
        return view ? host_time : (struct timespec){ .tv_sec = TR_GUEST_FILE_TIME };
    if (host_time.tv_sec >= PIVOT)
        return (struct timespec){ host_time.tv_sec - SHIFT, host_time.tv_nsec };
    int64_t seconds = MAX(host_time.tv_sec, 0);
    return (struct timespec){ 1 + seconds / SQUEEZE, seconds % SQUEEZE };
}

struct timespec rec_times_restore(const struct rec_fs *fs, struct timespec time)
{
    if (time.tv_nsec == UTIME_OMIT || time.tv_nsec == UTIME_NOW ||
        !g_hash_table_contains(fs->times.ordered, GSIZE_TO_POINTER(time.tv_sec)))
        return time;
    if (time.tv_sec >= PIVOT - SHIFT)
        return (struct timespec){ time.tv_sec + SHIFT, time.tv_nsec };
    return (struct timespec){ .tv_sec = (time.tv_sec - 1) * SQUEEZE + time.tv_nsec % SQUEEZE };
}

static bool ask_host(struct rec_node *node)
{
    g_autofree char *path = node->masked ? NULL : rec_node_host_path(node);
    node->knows_host_time = path && rec_host_time(path, &node->host_time) == 0;
    return node->knows_host_time;
}

bool rec_time_is_fixed(struct timespec time)
{
    return time.tv_sec == TR_GUEST_FILE_TIME && !time.tv_nsec;
}

bool rec_time_is_by_guest_clock(const struct rec_fs *fs, struct timespec time)
{
    return time.tv_sec >= TR_GUEST_START_TIME && time.tv_sec <= fs->now.tv_sec;
}

/* As `touch -d` or tar sets one. */
static bool is_real_date(const struct rec_fs *fs, struct timespec time)
{
    return !rec_time_is_fixed(time) && !rec_time_is_by_guest_clock(fs, time) &&
           !g_hash_table_contains(fs->times.ordered, GSIZE_TO_POINTER(time.tv_sec));
}

bool rec_times_vary(const struct rec_fs *fs, const struct rec_node *node, bool is_often_asked)
{
    return (fs->times.is_mixed && !is_often_asked) ||
           (fs->times.usual == REC_TIMES_ORDERED && is_real_date(fs, node->mtime));
}

/* Only make sees a real date moved, since others may store what they have set. */
static bool show_changed(struct rec_fs *fs, uint32_t thread, struct rec_node *node,
                         struct timespec *time)
{
    if (rec_times_view(fs, thread) == REC_TIMES_ORDERED) {
        bool moves = g_hash_table_contains(fs->times.views, GUINT_TO_POINTER(thread)) &&
                     is_real_date(fs, node->mtime);
        if (moves)
            *time = rec_time_in_view(node->mtime, REC_TIMES_ORDERED);
        return moves;
    }
    if (rec_node_real(node)->through) {
        bool is_known = ask_host(rec_node_real(node));
        if (is_known)
            *time = rec_node_real(node)->host_time;
        return is_known;
    }
    struct timespec host_time = host_clock_at(fs, node->mtime);
    if (!rec_time_is_by_guest_clock(fs, node->mtime) ||
        rec_host_clock(node->mtime, &host_time) != 0)
        return false;
    *time = host_time;
    return true;
}

bool rec_times_show(struct rec_fs *fs, uint32_t thread, struct rec_node *node,
                    struct timespec *time)
{
    enum rec_time_view view = rec_times_view(fs, thread);
    if (!view || !rec_time_is_fixed(node->mtime))
        return view && show_changed(fs, thread, node, time);
    node = rec_node_real(node);
    node->lost_its_time |= node->new_data && S_ISREG(node->mode) &&
                           g_hash_table_contains(fs->times.views, GUINT_TO_POINTER(thread));
    if (!node->knows_host_time && !ask_host(node))
        return false;
    *time = rec_time_in_view(node->host_time, view);
    if (view == REC_TIMES_ORDERED)
        g_hash_table_add(fs->times.ordered, GSIZE_TO_POINTER(time->tv_sec));
    return true;
}
