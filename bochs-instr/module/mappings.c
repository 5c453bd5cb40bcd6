/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "mappings.h"

#include <string.h>
#include <sys/mman.h>

#include "bochs-instr/machine/emulator.h"
#include "code_files.h"
#include "guest_kind.h"
#include "socket.h"

enum { MREMAP_64 = 25, MREMAP_32 = 163 };

/* Of a file in the guest's own memory, which can be read only once one of its pages is mapped. */
struct unread_mapping {
    uint64_t vaddr, nbytes, offset, inode;
    const char *path;
};

static struct {
    GHashTable *unread; /* pid -> GArray of struct unread_mapping */
    GHashTable *moves;  /* tid -> struct tb_move, while the thread is in mremap */
    unsigned bits;      /* of the running thread */
    _Atomic bool may_dirty_files;
} mappings;

void tb_mappings_start(const struct tb_settings *settings)
{
    tb_code_files_start(settings);
    mappings.unread = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    mappings.moves = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

static void note_shared_map(const struct tb_perf_record *record)
{
    if (*record->path != '/' || !record->inode || !tb_is_served_by_trrecord(record->path) ||
        g_str_has_suffix(record->path, TB_DELETED_SUFFIX))
        return;
    mappings.may_dirty_files = true;
    tb_socket_call(TR_OP_SHARED_MAP, 0, record->path, strlen(record->path));
}

static GArray *unread_of(uint32_t pid)
{
    return g_hash_table_lookup(mappings.unread, GUINT_TO_POINTER(pid));
}

static void read_later(const struct tb_perf_record *record, const struct tb_binary *file)
{
    if (!unread_of(record->pid))
        g_hash_table_insert(mappings.unread, GUINT_TO_POINTER(record->pid),
                            g_array_new(FALSE, FALSE, sizeof(struct unread_mapping)));
    struct unread_mapping mapping = { record->vaddr, record->nbytes, record->offset, record->inode,
                                      file->path };
    g_array_append_val(unread_of(record->pid), mapping);
}

static void forget_overlapped(const struct tb_perf_record *record)
{
    GArray *unread = unread_of(record->pid);
    for (guint i = unread ? unread->len : 0; i-- > 0;) {
        const struct unread_mapping *old = &g_array_index(unread, struct unread_mapping, i);
        if (old->vaddr < record->vaddr + record->nbytes && record->vaddr < old->vaddr + old->nbytes)
            g_array_remove_index(unread, i);
    }
}

void tb_mappings_add(const struct tb_perf_record *record, struct tb_process *process)
{
    if (record->writes_through)
        note_shared_map(record);
    if (!record->is_code || !process)
        return;
    const struct tb_binary *file = tb_code_file_mapped(record);
    forget_overlapped(record);
    if (file && record->inode && !*file->sha256)
        read_later(record, file);
    struct tb_recorder *r = tb_recording_drained();
    if (r)
        tb_recorder_map(r, process, record->vaddr, record->nbytes, file, record->offset);
}

void tb_mappings_fork(const struct tb_perf_record *record)
{
    g_hash_table_remove(mappings.moves, GUINT_TO_POINTER(record->tid));
    if (record->pid != record->tid)
        return;
    GArray *inherited = unread_of(record->parent_pid);
    if (inherited)
        g_hash_table_insert(mappings.unread, GUINT_TO_POINTER(record->pid),
                            g_array_copy(inherited));
    else
        g_hash_table_remove(mappings.unread, GUINT_TO_POINTER(record->pid));
}

void tb_mappings_exec(uint32_t pid)
{
    g_hash_table_remove(mappings.unread, GUINT_TO_POINTER(pid));
    g_hash_table_remove(mappings.moves, GUINT_TO_POINTER(pid));
}

/* The perf ring does not report mremap. */
void tb_mappings_system_call(uint32_t tid)
{
    struct tb_cpu_state cpu = tb_emulator_cpu();
    bool is_64 = mappings.bits == 64;
    if ((uint32_t)cpu.ax != (is_64 ? MREMAP_64 : MREMAP_32))
        return;
    uint64_t nbytes = is_64 ? cpu.dx : (uint32_t)cpu.dx;
    struct tb_move move = { .from = is_64 ? cpu.di : (uint32_t)cpu.bx,
                            .nbytes = (nbytes + TB_PAGE_NBYTES - 1) & -(uint64_t)TB_PAGE_NBYTES,
                            .replaces = (is_64 ? cpu.r10 : cpu.si) & MREMAP_FIXED };
    g_hash_table_insert(mappings.moves, GUINT_TO_POINTER(tid), g_memdup2(&move, sizeof move));
}

static void finish_move(struct tb_process *process, uint32_t tid, uint64_t result)
{
    struct tb_move *move = g_hash_table_lookup(mappings.moves, GUINT_TO_POINTER(tid));
    if (!move)
        return;
    move->to = result;
    bool succeeded = result && result % TB_PAGE_NBYTES == 0;
    struct tb_recorder *r = succeeded ? tb_recording_drained() : NULL;
    if (r)
        tb_recorder_move(r, process, move);
    g_hash_table_remove(mappings.moves, GUINT_TO_POINTER(tid));
}

/* The first instruction in a mapping faults its page in, unless all of it is mapped already. */
static bool try_to_read(struct tb_process *process, const struct unread_mapping *mapping,
                        uint64_t ip)
{
    uint64_t into = ip - mapping->vaddr < mapping->nbytes ? ip - mapping->vaddr : 0, paddr;
    if (!tb_emulator_translate(mapping->vaddr + into, &paddr))
        return false;
    const struct tb_binary *file =
        tb_code_file_in_guest(mapping->path, mapping->inode, paddr, mapping->offset + into);
    struct tb_recorder *r = file ? tb_recording_drained() : NULL;
    if (r)
        tb_recorder_map(r, process, mapping->vaddr, mapping->nbytes, file, mapping->offset);
    return true;
}

void tb_mappings_enter_user(struct tb_process *process, uint32_t pid, uint32_t tid)
{
    struct tb_cpu_state cpu = tb_emulator_cpu();
    mappings.bits = cpu.bits;
    GArray *unread = unread_of(pid);
    for (guint i = unread ? unread->len : 0; i-- > 0;)
        if (try_to_read(process, &g_array_index(unread, struct unread_mapping, i), cpu.ip))
            g_array_remove_index(unread, i);
    finish_move(process, tid, cpu.bits == 64 ? cpu.ax : (uint32_t)cpu.ax);
}

bool tb_mappings_may_dirty_files(void)
{
    return mappings.may_dirty_files;
}
