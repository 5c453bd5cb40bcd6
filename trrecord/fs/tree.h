/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The files as the guest sees them: a tree loaded from the host on demand. Nodes and entries last
 * as long as the server. A failure is a negative errno.
 */
#ifndef TRRECORD_FS_TREE_H
#define TRRECORD_FS_TREE_H

#include <sys/stat.h>

#include "file.h"
#include "fs.h"
#include "host_times.h"
#include "version.h"

/*
 * The root and each directory of TR_GUEST_CWD are views: fixed nodes that show the entries of a
 * host directory. What is reached through a view is on its branch, numbered by the view's depth.
 */
#define REC_CHAIN_STEP "/@"
#define REC_CHAIN_END "/@cwd"
enum {
    REC_ROOT_BRANCH = 0,
    REC_CWD_BRANCH = (sizeof TR_GUEST_CWD - sizeof REC_CHAIN_END) / (sizeof REC_CHAIN_STEP - 1) + 1,
    REC_NBRANCHES
};

/* A name in a directory. */
struct rec_entry {
    struct rec_node *dir;
    struct rec_node *node;     /* NULL when the name is free, whatever the host has */
    struct rec_node *original; /* what the host had here */
    unsigned branch;           /* by which the guest last named it */
    bool seen;                 /* by the guest */
    bool hidden;
    bool sought;     /* it is in `sought_files` */
    bool guest_only; /* a perf map: its pid is the guest's, so the host has no part in it */
    bool touched;    /* it is in `touched_entries` */
    bool temporary;  /* made as mkstemp() makes files */
    char name[];
};

struct rec_owner {
    uint32_t uid, gid;
};

struct rec_node {
    uint32_t number; /* st_ino; 0 until the guest sees it */
    mode_t mode;
    struct rec_owner owner; /* in the guest: the host's files start as root's */
    int64_t nbytes;
    struct timespec atime, mtime, ctime;
    struct timespec host_time; /* of modification */
    bool knows_host_time;
    bool lost_its_time;     /* a build tool asked for it, but it was copied from a fixed one */
    GQueue links;           /* its entries, the one last named first */
    GHashTable *entries;    /* of a directory, by name */
    char *target;           /* of a symbolic link */
    char *origin;           /* its host path, unless it is written through or the guest made it */
    char *link_key;         /* in `hard_links` */
    struct rec_node *shown; /* by a view */

    /* Of a directory, a bit for each branch on which... */
    unsigned branches;          /* it was looked up */
    unsigned cached_branches;   /* the guest's kernel keeps its name for ever */
    unsigned trusting_branches; /* it keeps its attributes until it gets a notice */
    unsigned stale_branches;    /* that name is wrong, after a change on another branch */

    bool through;    /* changes go to the host, where it has the same path as in the tree */
    bool system;     /* under /usr, and in no writable folder below that */
    bool pinned;     /* cannot be renamed or removed */
    bool masked;     /* a mount point of the guest's */
    bool is_tmp;     /* the directory of perf maps */
    bool is_etc;     /* the directory of the guest's own files */
    bool special;    /* a host device, FIFO or socket, shown as a file so that opening it asks us */
    bool refused;    /* it is in `refused_files` */
    bool new_data;   /* the contents are the guest's work */
    bool new_status; /* the guest has set the mode or times */

    unsigned nopens;
    struct rec_file *file; /* the host's, while it is open */
    bool reads, writes;    /* what that was opened for */
    struct rec_file *copy; /* contents that stay in the guest */
    bool retained;         /* both are held to the end */
    int write_error;       /* the first that the program did not hear of */
    char *sha256;          /* of the host's contents */

    /* What other processes do to the host's file. */
    struct rec_version version;
    GArray *shifts;
    struct rec_entry *former_entry; /* once it is gone */
    unsigned nretries;              /* how often it is in `retries` */
    bool has_untold_size;           /* the guest's kernel has that of an earlier version */
    bool has_stale_pages;           /* and may have its contents */
    bool was_unsteady;              /* it was read after a change that the guest knew nothing of */
};

/* A node, and how the guest got there. */
struct rec_position {
    struct rec_node *node;
    unsigned branch;
};

struct rec_fs {
    struct timespec now;
    bool has_owners, spares_host, is_format_1;
    struct rec_times times;
    GHashTable *lookups; /* by thread, for purpose.c */
    bool runs_python_2;
    struct rec_owner caller; /* of this request; root without `has_owners` */
    struct rec_node *root, *stdin_file, *tmp, *views[REC_NBRANCHES];
    GPtrArray *nodes;       /* owns them */
    GPtrArray *numbered;    /* nodes by number */
    GHashTable *hard_links; /* nodes by host device and inode */
    GHashTable *handles;
    uint64_t last_handle;
    GHashTable *retries;        /* by thread, the node that it was told to open again; held */
    struct rec_node *appending; /* to which `held_back` has yet to be appended, or NULL */
    GByteArray *held_back;
    unsigned nretained;
    GPtrArray *touched_entries; /* changed outside the writable folders */
    GPtrArray *inputs, *refused_files, *sought_files;
};

/* The PID of "perf-PID.map", or 0 for any other name. */
uint32_t rec_perf_map_pid(const char *name);

struct rec_node *rec_node_new(struct rec_fs *fs, mode_t mode);
void rec_node_free(void *node);
/* The directory that a view shows, or else the node itself. */
struct rec_node *rec_node_real(struct rec_node *node);
struct rec_entry *rec_node_entry(const struct rec_node *node);
struct rec_node *rec_node_parent(const struct rec_node *node);
bool rec_node_is_removed(const struct rec_node *node);
void rec_node_set_times(struct rec_node *node, struct timespec time);
/* Numbers a node that the guest is about to see. */
uint32_t rec_node_reveal(struct rec_fs *fs, struct rec_position position);
/* Stops host hard links that are found later from sharing this node. */
void rec_node_unshare(struct rec_fs *fs, struct rec_node *node);
/* Makes a node that has several names on the host stand for the one that was last used. */
void rec_node_follow_name(struct rec_node *node);
/* The host's file now has this status and other contents. Unless `is_same`, it may be another. */
void rec_node_renew(struct rec_fs *fs, struct rec_node *node, const struct stat *status,
                    bool is_same);
/* The host's file is gone, so its names are to be looked up afresh. */
void rec_node_forget(struct rec_fs *fs, struct rec_node *node);
/* These two return a new string; the first NULL if the host has no such path. */
char *rec_node_host_path(const struct rec_node *node);
char *rec_entry_host_path(const struct rec_entry *entry);

/* The entry of that name, added as a free one if need be. The host is not asked. */
struct rec_entry *rec_entry_get(struct rec_node *dir, const char *name);
/* Whether changes to this name go to the host. */
bool rec_entry_is_through(const struct rec_entry *entry);
void rec_entry_set(struct rec_entry *entry, struct rec_node *node);
void rec_entry_mark_named(struct rec_entry *entry, unsigned branch);
/* The entry's portable name by its branch, as a new string, or NULL if it is out of the tree. */
char *rec_entry_portable_path(const struct rec_fs *fs, const struct rec_entry *entry);

/* Finds an entry in use in a real directory. */
int rec_tree_load(struct rec_fs *fs, struct rec_node *dir, const char *name,
                  struct rec_entry **entry);
/* The view or standard input that `name` means in `dir`, or a position with no node. */
struct rec_position rec_tree_reserved(const struct rec_fs *fs, struct rec_position dir,
                                      const char *name);
/* Finds what the guest sees under a name. A reserved name sets `*entry` to NULL. */
int rec_tree_find(struct rec_fs *fs, struct rec_position dir, const char *name,
                  struct rec_position *found, struct rec_entry **entry);
/* Appends the directory's entries, sorted by name. */
int rec_tree_list(struct rec_fs *fs, struct rec_position dir, GPtrArray *entries);

#endif
