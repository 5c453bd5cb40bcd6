/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "perf_maps.h"

#include "guest/protocol/requests.h"
#include "trrecord/fs/host.h"

#define PART_NBYTES (1 << 20)

static size_t read_part(struct rec_fs *fs, uint32_t pid, int64_t offset, char *part)
{
    g_autofree char *path = g_strdup_printf("/tmp/perf-%u.map", pid);
    REC_AUTO_CLOSE int fd = rec_fs_open_path(fs, path);
    int64_t nbytes = fd < 0 ? 0 : rec_host_read(fd, part, PART_NBYTES, offset);
    return MAX(nbytes, 0);
}

void rec_perf_maps_give(struct rec_perf_maps *maps, struct rec_fs *fs, bool with_children,
                        GString *scratch, struct rec_reply *reply)
{
    if (!maps->pids)
        maps->pids = rec_fs_perf_maps(fs);
    while (maps->next < maps->pids->len && !reply->nbytes) {
        uint32_t pid = g_array_index(maps->pids, uint32_t, maps->next);
        char *part = g_string_set_size(scratch, PART_NBYTES)->str;
        size_t nbytes =
            with_children || pid == TR_GUEST_PID ? read_part(fs, pid, maps->offset, part) : 0;
        maps->offset += nbytes;
        if (nbytes < PART_NBYTES) {
            if (maps->offset)
                part[nbytes++] = '\n';
            maps->next++;
            maps->offset = 0;
        }
        *reply = (struct rec_reply){ .arg = pid, .data = part, .nbytes = nbytes, .fd = -1 };
    }
}

void rec_perf_maps_clear(struct rec_perf_maps *maps)
{
    g_clear_pointer(&maps->pids, g_array_unref);
}
