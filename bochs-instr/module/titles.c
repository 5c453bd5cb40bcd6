/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "titles.h"

#include <string.h>

#include "bochs-instr/machine/guest_memory.h"
#include "common/text.h"
#include "guest_kind.h"

#define MAX_COMMAND_NBYTES 400
/* Of each kind, which leaves room under the format's limit on metadata. */
#define MAX_TITLES (1U << 18)

/* Every string is an interned GRefString, since most are inherited. */
static struct {
    GHashTable *by_pid, *by_tid;       /* a process that has called execve has none until it runs */
    GPtrArray *by_process, *by_thread; /* by row in the trace */
} titles;

static void release(void *text)
{
    if (text)
        g_ref_string_release(text);
}

void tb_titles_start(void)
{
    titles.by_pid = g_hash_table_new_full(NULL, NULL, NULL, release);
    titles.by_tid = g_hash_table_new_full(NULL, NULL, NULL, release);
    titles.by_process = g_ptr_array_new();
    titles.by_thread = g_ptr_array_new();
}

static const char *get(GHashTable *table, uint32_t id)
{
    return g_hash_table_lookup(table, GUINT_TO_POINTER(id));
}

static char *hold(const char *text)
{
    return text ? g_ref_string_new_intern(text) : NULL;
}

static void set(GHashTable *table, uint32_t id, const char *text)
{
    g_hash_table_insert(table, GUINT_TO_POINTER(id), hold(text));
}

static void set_row(GPtrArray *rows, uint32_t row, const char *text)
{
    if (row >= MAX_TITLES)
        return;
    if (row >= rows->len)
        g_ptr_array_set_size(rows, (int)row + 1);
    release(rows->pdata[row]);
    rows->pdata[row] = hold(text);
}

void tb_titles_fork(const struct tb_perf_record *record)
{
    set(titles.by_tid, record->tid, get(titles.by_tid, record->parent_tid));
    if (record->pid == record->tid)
        set(titles.by_pid, record->pid, get(titles.by_pid, record->parent_pid));
}

void tb_titles_exec(const struct tb_perf_record *record)
{
    set(titles.by_tid, record->tid, record->name);
    set(titles.by_pid, record->pid, NULL);
}

void tb_titles_rename(const struct tb_perf_record *record, const struct tb_task *task)
{
    set(titles.by_tid, record->tid, record->name);
    if (task && tb_recording_drained())
        set_row(titles.by_thread, tb_task_number(task), record->name);
}

static void append_argument(GString *command, uint64_t vaddr)
{
    char word[MAX_COMMAND_NBYTES + 2] = "";
    for (size_t i = 0; i + 1 < sizeof word && tb_guest_read(vaddr + i, word + i, 1) && word[i];)
        i++;
    g_autofree char *quoted = tr_shell_word(word);
    g_string_append_printf(command, "%s%s", command->len ? " " : "", quoted);
}

/* A new program's stack opens with argc and then argv, and the kernel has just written them. */
static char *read_command(void)
{
    struct tb_cpu_state cpu = tb_emulator_cpu();
    size_t step = cpu.bits / 8;
    GString *command = g_string_new(NULL);
    uint64_t argument = 0;
    for (uint64_t at = cpu.sp + step;
         command->len <= MAX_COMMAND_NBYTES && tb_guest_read(at, &argument, step) && argument;
         at += step)
        append_argument(command, argument);
    if (command->len > MAX_COMMAND_NBYTES)
        g_string_append(g_string_truncate(command, MAX_COMMAND_NBYTES), "...");
    return g_string_free(command, FALSE);
}

void tb_titles_first_run(const struct tb_task *task, uint32_t pid, uint32_t tid)
{
    if (!get(titles.by_pid, pid)) {
        g_autofree char *command = read_command();
        set(titles.by_pid, pid, command);
    }
    set_row(titles.by_process, tb_task_process_number(task), get(titles.by_pid, pid));
    set_row(titles.by_thread, tb_task_number(task), get(titles.by_tid, tid));
}

static void write_rows(struct tb_recorder *r, const char *key, const GPtrArray *rows)
{
    for (guint row = 0; row < rows->len; row++)
        tb_recorder_metadata(r, key, rows->pdata[row] ? rows->pdata[row] : "");
}

void tb_titles_write(struct tb_recorder *r)
{
    write_rows(r, "process_command", titles.by_process);
    write_rows(r, "thread_name", titles.by_thread);
}
