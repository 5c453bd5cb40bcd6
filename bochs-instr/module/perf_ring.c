/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "perf_ring.h"

#include <glib.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/mman.h>

#include "bochs-instr/machine/guest_memory.h"

#define MAX_DATA_PAGES 1024

static struct {
    const struct perf_event_mmap_page *control;
    const uint8_t *pages[MAX_DATA_PAGES];
    uint64_t nbytes, tail;
} ring;

/* The bodies of the records, from perf_event_open(2). */
struct task_id {
    uint32_t pid, tid;
};

static struct {
    struct perf_event_header header;
    union {
        struct task_id sample;
        struct {
            struct task_id task;
            char name[16];
        } comm;
        struct {
            struct task_id other, self;
        } context_switch;
        struct {
            uint32_t pid, parent_pid, tid, parent_tid;
        } task;
        struct {
            struct task_id task;
            uint64_t vaddr, nbytes, offset;
            uint32_t major, minor;
            uint64_t inode, inode_generation;
            uint32_t protection, flags;
            char path[UINT16_MAX];
        } map;
    };
} raw;

static const uint8_t *page_at(uint64_t vaddr)
{
    uint64_t paddr;
    return tb_emulator_translate(vaddr, &paddr) ? tb_guest_physical(paddr, TB_PAGE_NBYTES) : NULL;
}

bool tb_perf_ring_attach(uint64_t vaddr, uint64_t nbytes)
{
    uint64_t npages = nbytes / TB_PAGE_NBYTES - 1;
    ring.control = NULL;
    if (vaddr % TB_PAGE_NBYTES || npages == 0 || npages > MAX_DATA_PAGES || (npages & (npages - 1)))
        return false;
    for (uint64_t i = 0; i < npages; i++)
        if (!(ring.pages[i] = page_at(vaddr + (i + 1) * TB_PAGE_NBYTES)))
            return false;
    ring.control = (const struct perf_event_mmap_page *)page_at(vaddr);
    if (!ring.control)
        return false;
    ring.nbytes = npages * TB_PAGE_NBYTES;
    ring.tail = ring.control->data_head;
    return true;
}

static void copy_from_tail(void *data, size_t nbytes)
{
    for (size_t done = 0, part; done < nbytes; done += part) {
        uint64_t at = (ring.tail + done) & (ring.nbytes - 1);
        part = MIN(nbytes - done, TB_PAGE_NBYTES - at % TB_PAGE_NBYTES);
        memcpy((char *)data + done, ring.pages[at / TB_PAGE_NBYTES] + at % TB_PAGE_NBYTES, part);
    }
}

static bool describe(struct tb_perf_record *record, enum tb_perf_kind kind, struct task_id id)
{
    *record = (struct tb_perf_record){ .kind = kind, .pid = id.pid, .tid = id.tid };
    return true;
}

static bool decode(struct tb_perf_record *record)
{
    switch (raw.header.type) {
    case PERF_RECORD_SWITCH_CPU_WIDE:
        return describe(record, TB_PERF_SWITCH,
                        raw.header.misc & PERF_RECORD_MISC_SWITCH_OUT ? raw.context_switch.other
                                                                      : raw.context_switch.self);
    case PERF_RECORD_COMM:
        describe(record, raw.header.misc & PERF_RECORD_MISC_COMM_EXEC ? TB_PERF_EXEC : TB_PERF_NAME,
                 raw.comm.task);
        record->name = raw.comm.name;
        return true;
    case PERF_RECORD_FORK:
        describe(record, TB_PERF_FORK, (struct task_id){ raw.task.pid, raw.task.tid });
        record->parent_pid = raw.task.parent_pid;
        record->parent_tid = raw.task.parent_tid;
        return true;
    case PERF_RECORD_MMAP2:
        describe(record, TB_PERF_MAP, raw.map.task);
        record->vaddr = raw.map.vaddr;
        record->nbytes = raw.map.nbytes;
        record->offset = raw.map.offset;
        record->inode = raw.map.inode;
        record->path = raw.map.path;
        record->is_code = !(raw.header.misc & PERF_RECORD_MISC_MMAP_DATA);
        record->writes_through = raw.map.flags & MAP_SHARED && raw.map.protection & PROT_WRITE;
        return record->vaddr + record->nbytes > record->vaddr;
    case PERF_RECORD_SAMPLE:
        return describe(record, TB_PERF_SIGNAL, raw.sample);
    default:
        return false;
    }
}

enum tb_perf_result tb_perf_ring_next(struct tb_perf_record *record)
{
    while (ring.control && ring.tail != ring.control->data_head) {
        uint64_t waiting = ring.control->data_head - ring.tail;
        copy_from_tail(&raw.header, sizeof raw.header);
        size_t nbytes = raw.header.size;
        if (waiting > ring.nbytes || nbytes < sizeof raw.header || nbytes > waiting ||
            raw.header.type == PERF_RECORD_LOST)
            return TB_PERF_LOST;
        copy_from_tail(&raw, nbytes);
        ((char *)&raw)[nbytes] = 0;
        ring.tail += nbytes;
        if (decode(record))
            return TB_PERF_RECORD;
    }
    return TB_PERF_EMPTY;
}
