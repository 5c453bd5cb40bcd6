/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The host's modification times, for the runs that ask for them. */
#ifndef TRRECORD_FS_HOST_TIMES_H
#define TRRECORD_FS_HOST_TIMES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

struct rec_fs;
struct rec_node;

enum rec_time_view {
    REC_TIMES_FIXED,
    /* Moved back to before the guest's clock, in the same order: make wants none in its future. */
    REC_TIMES_ORDERED,
    /* As on the host, even after a change: ninja stores them for its next run. */
    REC_TIMES_EXACT
};

struct rec_times {
    enum rec_time_view usual, after_first_exec;
    bool is_mixed;        /* threads have different views */
    GHashTable *views;    /* by thread, of the build tools */
    GHashTable *ordered;  /* the seconds that were shown in that view */
    GArray *clocks;       /* the host's time at each of the guest's, as it goes */
    unsigned next_notice; /* the nodes with numbers from here... */
    unsigned notices_end; /* ...up to here may have other times in the guest's cache */
};

void rec_times_init(struct rec_times *times, bool are_exact);
void rec_times_clear(struct rec_times *times);

/* Call before each request. */
void rec_times_note_clock(struct rec_fs *fs);
void rec_times_note_exec(struct rec_fs *fs, uint32_t thread, const char *program_name);
enum rec_time_view rec_times_view(const struct rec_fs *fs, uint32_t thread);
/* False if the node's own times are to be shown. */
bool rec_times_show(struct rec_fs *fs, uint32_t thread, struct rec_node *node,
                    struct timespec *time);
/* Whether threads are shown different times for this node, so that the guest may keep none. */
bool rec_times_vary(const struct rec_fs *fs, const struct rec_node *node, bool is_often_asked);
/* The host's time that a time of the guest's stands for, or the same. */
struct timespec rec_times_restore(const struct rec_fs *fs, struct timespec time);

/* Whether it is the time that the host's files are shown with, or one that the guest's clock gave.
 */
bool rec_time_is_fixed(struct timespec time);
bool rec_time_is_by_guest_clock(const struct rec_fs *fs, struct timespec time);
struct timespec rec_time_in_view(struct timespec host_time, enum rec_time_view view);

static inline bool rec_time_is_before(struct timespec one, struct timespec other)
{
    return one.tv_sec != other.tv_sec ? one.tv_sec < other.tv_sec : one.tv_nsec < other.tv_nsec;
}

#endif
