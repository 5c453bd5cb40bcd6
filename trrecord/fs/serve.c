/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks a request's framing and hands it to its answer. */
#include <errno.h>
#include <limits.h>
#include <string.h>

#include "request.h"

#define PROTOCOL_MINOR 31 /* fixed, so that replies do not depend on the host's headers */
#define BRANCH_SHIFT 32

/* Linux allows a directory's inode only one name, so each branch gets a node id of its own. */
uint64_t rec_request_nodeid(struct rec_fs *fs, struct rec_position position)
{
    uint64_t branch = S_ISDIR(position.node->mode) ? position.branch : 0;
    return branch << BRANCH_SHIFT | rec_node_reveal(fs, position);
}

static bool is_stale(struct rec_position dir)
{
    for (const struct rec_node *node = dir.node; node; node = rec_node_parent(node))
        if (node->stale_branches & 1u << dir.branch)
            return true;
    return false;
}

int rec_request_position(const struct rec_fs *fs, uint64_t nodeid, struct rec_position *position)
{
    uint32_t number = nodeid, branch = nodeid >> BRANCH_SHIFT;
    if (number == 0 || number >= fs->numbered->len || branch >= REC_NBRANCHES)
        return -ESTALE;
    struct rec_node *node = fs->numbered->pdata[number];
    *position = (struct rec_position){ node, branch };
    if (node->shown)
        return node == fs->views[branch] ? 0 : -ESTALE;
    /* ESTALE makes the guest's kernel drop a cached name and look it up again. */
    return (S_ISDIR(node->mode) ? is_stale(*position) : branch != 0) ? -ESTALE : 0;
}

const char *rec_request_take_string(struct rec_fs_request *request)
{
    const char *text = request->rest, *end = memchr(text, '\0', request->rest_nbytes);
    if (!end)
        return NULL;
    request->rest = end + 1;
    request->rest_nbytes -= end + 1 - text;
    return text;
}

int rec_request_take_name(struct rec_fs_request *request, struct rec_position dir,
                          struct rec_name *name)
{
    const char *text = rec_request_take_string(request);
    if (!text || !*text || strchr(text, '/') || strcmp(text, ".") == 0 || strcmp(text, "..") == 0)
        return -EINVAL;
    *name = (struct rec_name){ dir, text };
    if (!S_ISDIR(dir.node->mode))
        return -ENOTDIR;
    return rec_node_is_removed(dir.node) ? -ESTALE : strlen(text) > NAME_MAX ? -ENAMETOOLONG : 0;
}

int rec_request_reply(struct rec_fs_request *request, const void *data, size_t nbytes)
{
    memcpy(request->out + request->out_nbytes, data, nbytes);
    request->out_nbytes += nbytes;
    return 0;
}

static int serve_init(struct rec_fs_request *request)
{
    if (request->in.init.major != FUSE_KERNEL_VERSION || request->in.init.minor < PROTOCOL_MINOR)
        return -EPROTO;
    struct fuse_init_out out = {
        .major = FUSE_KERNEL_VERSION,
        .minor = PROTOCOL_MINOR,
        .max_readahead = TR_FS_MAX_DATA_NBYTES,
        .flags = FUSE_ATOMIC_O_TRUNC | FUSE_BIG_WRITES | FUSE_CACHE_SYMLINKS,
        .max_write = TR_FS_MAX_DATA_NBYTES,
        .time_gran = 1,
    };
    return rec_request_reply(request, &out, sizeof out);
}

static int serve_statfs(struct rec_fs_request *request)
{
    static const struct fuse_statfs_out out = { {
        .blocks = 1 << 28,
        .bfree = 1 << 27,
        .bavail = 1 << 27,
        .files = 1 << 24,
        .ffree = 1 << 23,
        .bsize = 4096,
        .frsize = 4096,
        .namelen = NAME_MAX,
    } };
    return rec_request_reply(request, &out, sizeof out);
}

static int serve_nothing(struct rec_fs_request *request G_GNUC_UNUSED)
{
    return 0;
}

static int serve_ioctl(struct rec_fs_request *request G_GNUC_UNUSED)
{
    return -ENOTTY;
}

/* Other kinds get ENOSYS, after which the guest's kernel does without them or does them itself. */
static const struct operation {
    int (*serve)(struct rec_fs_request *request);
    size_t fixed_nbytes;
    bool ignores_node;
} operations[] = {
    [FUSE_INIT] = { serve_init, offsetof(struct fuse_init_in, max_readahead), true },
    [FUSE_DESTROY] = { serve_nothing, 0, true },
    [FUSE_STATFS] = { serve_statfs, 0, true },
    [FUSE_IOCTL] = { serve_ioctl, 0, true },
    [FUSE_LOOKUP] = { rec_serve_lookup, 0, false },
    [FUSE_GETATTR] = { rec_serve_getattr, 0, false },
    [FUSE_SETATTR] = { rec_serve_setattr, sizeof(struct fuse_setattr_in), false },
    [FUSE_ACCESS] = { rec_serve_access, sizeof(struct fuse_access_in), false },
    [FUSE_READLINK] = { rec_serve_readlink, 0, false },
    [FUSE_SYMLINK] = { rec_serve_symlink, 0, false },
    [FUSE_MKNOD] = { rec_serve_mknod, sizeof(struct fuse_mknod_in), false },
    [FUSE_MKDIR] = { rec_serve_mkdir, sizeof(struct fuse_mkdir_in), false },
    [FUSE_LINK] = { rec_serve_link, sizeof(struct fuse_link_in), false },
    [FUSE_UNLINK] = { rec_serve_unlink, 0, false },
    [FUSE_RMDIR] = { rec_serve_rmdir, 0, false },
    [FUSE_RENAME] = { rec_serve_rename, sizeof(struct fuse_rename_in), false },
    [FUSE_RENAME2] = { rec_serve_rename, sizeof(struct fuse_rename2_in), false },
    [FUSE_OPEN] = { rec_serve_open, sizeof(struct fuse_open_in), false },
    [FUSE_CREATE] = { rec_serve_create, sizeof(struct fuse_create_in), false },
    [FUSE_OPENDIR] = { rec_serve_opendir, sizeof(struct fuse_open_in), false },
    [FUSE_READ] = { rec_serve_read, sizeof(struct fuse_read_in), true },
    [FUSE_WRITE] = { rec_serve_write, sizeof(struct fuse_write_in), true },
    [FUSE_FALLOCATE] = { rec_serve_fallocate, sizeof(struct fuse_fallocate_in), true },
    [FUSE_FSYNC] = { rec_serve_fsync, sizeof(struct fuse_fsync_in), true },
    [FUSE_READDIR] = { rec_serve_readdir, sizeof(struct fuse_read_in), true },
    [FUSE_RELEASE] = { rec_serve_release, sizeof(struct fuse_release_in), true },
    [FUSE_RELEASEDIR] = { rec_serve_release, sizeof(struct fuse_release_in), true },
};

static int dispatch(struct rec_fs_request *request, const struct fuse_in_header *header)
{
    if (header->opcode == TR_FS_USE_OWNERS) {
        request->fs->has_owners = true;
        return 0;
    }
    if (header->opcode >= G_N_ELEMENTS(operations) || !operations[header->opcode].serve)
        return -ENOSYS;
    const struct operation *operation = &operations[header->opcode];
    if (request->rest_nbytes < operation->fixed_nbytes)
        return -EINVAL;
    memset(&request->in, 0, sizeof request->in);
    memcpy(&request->in, request->rest, operation->fixed_nbytes);
    request->rest += operation->fixed_nbytes;
    request->rest_nbytes -= operation->fixed_nbytes;
    int error = operation->ignores_node
                    ? 0
                    : rec_request_position(request->fs, header->nodeid, &request->position);
    return error ? error : operation->serve(request);
}

struct notice {
    struct fuse_out_header header;
    struct fuse_notify_inval_inode_out body;
};

/* Tells the guest's kernel to ask for the node's attributes again. */
static char *put_notices(struct rec_fs *fs, struct rec_node *node, unsigned branches, char *end)
{
    for (unsigned branch = 0; branch < REC_NBRANCHES; branch++) {
        if (!(branches & 1u << branch))
            continue;
        struct notice notice = {
            { .len = sizeof notice, .error = FUSE_NOTIFY_INVAL_INODE },
            { .ino = rec_request_nodeid(fs, (struct rec_position){ node, branch }), .off = -1 }
        };
        end = mempcpy(end, &notice, sizeof notice);
    }
    return end;
}

/* Those that do not fit go with the next replies, of which a program's start has dozens. */
static size_t add_notices(struct rec_fs *fs, struct rec_node *outdated, char *reply, size_t nbytes)
{
    char *end = reply + nbytes;
    if (outdated) {
        end = put_notices(fs, outdated, outdated->trusting_branches, end);
        outdated->trusting_branches = 0;
    }
    const char *limit = reply + TR_FS_MAX_MESSAGE_NBYTES - REC_NBRANCHES * sizeof(struct notice);
    while (fs->has_owners && fs->times.next_notice < fs->times.notices_end && end <= limit) {
        struct rec_node *node = fs->numbered->pdata[fs->times.next_notice++];
        end = put_notices(fs, node, node->branches | 1u << REC_ROOT_BRANCH, end);
    }
    return end - reply;
}

size_t rec_fs_serve(struct rec_fs *fs, struct timespec now, const void *request,
                    size_t request_nbytes, void *reply)
{
    struct fuse_in_header in;
    if (request_nbytes < sizeof in)
        return 0;
    memcpy(&in, request, sizeof in);
    if (in.opcode == FUSE_FORGET || in.opcode == FUSE_BATCH_FORGET || in.opcode == FUSE_INTERRUPT)
        return 0;
    struct fuse_out_header out = { .unique = in.unique };
    struct rec_fs_request parsed = {
        .fs = fs,
        .thread = in.pid,
        .rest = (const char *)request + sizeof in,
        .rest_nbytes = request_nbytes - sizeof in,
        .out = (char *)reply + sizeof out,
    };
    if (in.opcode != FUSE_WRITE)
        rec_fs_flush(fs);
    fs->now = now;
    rec_times_note_clock(fs);
    if (fs->has_owners)
        fs->caller = (struct rec_owner){ in.uid, in.gid };
    bool framed = in.len == request_nbytes && request_nbytes <= TR_FS_MAX_MESSAGE_NBYTES;
    out.error = framed ? dispatch(&parsed, &in) : -EINVAL;
    rec_files_trim();
    out.len = sizeof out + (out.error ? 0 : parsed.out_nbytes);
    memcpy(reply, &out, sizeof out);
    return add_notices(fs, parsed.outdated, reply, out.len);
}
