/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "session.h"

#include <errno.h>
#include <unistd.h>

#include "common/io.h"
#include "trrecord/host/interrupt.h"
#include "trrecord/host/progress.h"
#include "trrecord/host/streams.h"
#include "trrecord/machine/files.h"

/* Room at the end of the metadata, for the items that follow the inputs. */
#define LAST_METADATA_NBYTES 65536

void rec_session_init(struct rec_session *session, const struct rec_job *job, struct rec_fs *fs,
                      struct rec_output *trace, struct rec_stream_log *streams)
{
    *session =
        (struct rec_session){ .job = job,
                              .fs = fs,
                              .trace = trace,
                              .streams = streams,
                              .report.input_offset = TR_INPUT_IS_PIPE,
                              .mapped_paths = g_ptr_array_new_with_free_func(g_free),
                              .mapped_path_set = g_hash_table_new(g_str_hash, g_str_equal),
                              .backtraces = g_array_new(false, false, sizeof(struct tr_backtrace)),
                              .scratch = g_string_sized_new(TR_FS_MAX_MESSAGE_NBYTES) };
}

void rec_session_clear(struct rec_session *session)
{
    rec_perf_maps_clear(&session->perf_maps);
    g_free(session->stream_error);
    g_array_unref(session->backtraces);
    g_hash_table_unref(session->mapped_path_set);
    g_ptr_array_unref(session->mapped_paths);
    g_clear_pointer(&session->piped_input, g_checksum_free);
    g_string_free(session->scratch, TRUE);
}

static void give_job(struct rec_session *session, uint32_t offset, struct rec_reply *reply)
{
    const GByteArray *bytes = session->job->bytes;
    offset = MIN(offset, bytes->len);
    reply->data = bytes->data + offset;
    reply->nbytes = MIN(bytes->len - offset, TR_JOB_PART_NBYTES);
}

static bool stop_for_stream(struct rec_session *session, const char *what)
{
    if (!rec_interrupted() && !session->stream_error)
        session->stream_error = g_strdup_printf("cannot %s: %s", what, g_strerror(errno));
    return false;
}

static bool give_input(struct rec_session *session, struct rec_reply *reply)
{
    char *block = g_string_set_size(session->scratch, TR_INPUT_BLOCK_NBYTES)->str;
    int earlier_fd = session->streams->earlier_input_fd;
    ssize_t nbytes = earlier_fd >= 0 ? read(earlier_fd, block, TR_INPUT_BLOCK_NBYTES) : 0;
    if (nbytes == 0)
        nbytes = rec_streams_read(block, TR_INPUT_BLOCK_NBYTES);
    if (nbytes < 0)
        return stop_for_stream(session, "read standard input");
    int copy_fd = session->streams->input_copy_fd;
    if (copy_fd >= 0 && !tr_write_all(copy_fd, block, nbytes))
        return stop_for_stream(session, "keep a copy of standard input");
    if (!session->piped_input)
        session->piped_input = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(session->piped_input, (const guchar *)block, nbytes);
    reply->data = block;
    reply->nbytes = nbytes;
    return true;
}

static bool take_output(struct rec_session *session, const struct rec_request *request,
                        struct rec_reply *reply)
{
    if (session->streams->is_rehearsal)
        return true;
    bool is_error = request->arg == STDERR_FILENO;
    int fd = is_error ? STDERR_FILENO : STDOUT_FILENO;
    bool written = rec_streams_write(fd, request->data, request->nbytes);
    if (!written && errno != EPIPE)
        return stop_for_stream(session,
                               is_error ? "write standard error" : "write standard output");
    /* A replay's reader goes away just when the first one did. */
    struct rec_stream_log *log = session->streams;
    log->nwrites[fd]++;
    if (!written && !log->is_replay)
        log->broken_at[fd] = log->nwrites[fd];
    reply->arg = log->broken_at[fd] == log->nwrites[fd] ? -EPIPE : 0;
    return true;
}

static void open_code(struct rec_session *session, const struct rec_request *request,
                      struct rec_reply *reply)
{
    struct tr_code_query query;
    if (request->nbytes < sizeof query)
        return;
    memcpy(&query, request->data, sizeof query);
    struct tr_code_file file = { 0 };
    if (query.inode)
        reply->fd = rec_fs_open_inode(session->fs, query.inode, file.sha256);
    g_autofree char *path = rec_fs_portable_path(request->data + sizeof query);

    GString *bytes = g_string_truncate(session->scratch, 0);
    g_string_append_len(bytes, (const char *)&file, sizeof file);
    g_string_append_len(bytes, path, strlen(path) + 1);
    reply->data = bytes->str;
    reply->nbytes = bytes->len;
}

static void note_shared_map(struct rec_session *session, const char *guest_path)
{
    g_autofree char *path = rec_fs_portable_path(guest_path);
    if (g_hash_table_contains(session->mapped_path_set, path))
        return;
    g_hash_table_add(session->mapped_path_set, path);
    g_ptr_array_add(session->mapped_paths, g_steal_pointer(&path));
}

/* The module first asks for code once execve has succeeded. */
static bool note_start(struct rec_session *session)
{
    if (!session->started && !session->streams->is_rehearsal)
        session->trace_is_lost = !rec_output_name(session->trace);
    session->started = true;
    return !session->trace_is_lost;
}

static void list_inputs(struct rec_session *session, GString *list)
{
    g_autoptr(GPtrArray) inputs = rec_fs_inputs(session->fs);
    guint listed = 0;
    while (listed < inputs->len && list->len < TR_MESSAGE_MAX_NBYTES - LAST_METADATA_NBYTES)
        rec_list_add(list, "input=%s", (char *)inputs->pdata[listed++]);
    if (listed < inputs->len)
        rec_list_add(list, "warning=%u more inputs are not listed", inputs->len - listed);
    if (session->piped_input) {
        g_autoptr(GChecksum) so_far = g_checksum_copy(session->piped_input);
        rec_list_add(list, "input=%s /dev/stdin", g_checksum_get_string(so_far));
    }
}

static void give_metadata(struct rec_session *session, struct rec_reply *reply)
{
    GString *list = g_string_truncate(session->scratch, 0);
    list_inputs(session, list);
    if (session->report.oom_kills)
        rec_list_add(list, "stopped=the guest ran out of memory");
    reply->data = list->str;
    reply->nbytes = list->len;
}

static void show_progress(struct rec_session *session, const struct rec_request *request)
{
    memcpy(&session->ninsns, request->data, MIN(request->nbytes, sizeof session->ninsns));
    rec_progress_running(session->ninsns);
}

bool rec_session_answer(void *context, const struct rec_request *request, struct rec_reply *reply)
{
    struct rec_session *session = context;
    /* The host's clock sends progress, so one such request may fall inside a program's append. */
    bool is_progress = request->op == TR_OP_PROGRESS;
    if (request->op != TR_OP_FILES && (!is_progress || session->last_was_progress))
        rec_fs_flush(session->fs);
    session->last_was_progress = is_progress;
    switch (request->op) {
    case TR_OP_INPUT:
        return give_input(session, reply);
    case TR_OP_OUTPUT:
        return take_output(session, request, reply);
    case TR_OP_JOB:
        give_job(session, request->arg, reply);
        break;
    case TR_OP_FILES:
        rec_answer_files(session->fs, session->scratch, request, reply);
        break;
    case TR_OP_WRITE_BACK:
        rec_answer_files(session->fs, session->scratch, request, reply);
        rec_interrupt_note_progress();
        break;
    case TR_OP_SHARED_MAP:
        note_shared_map(session, request->data);
        break;
    case TR_OP_BACKTRACE:
        if (request->nbytes == sizeof(struct tr_backtrace))
            g_array_append_vals(session->backtraces, request->data, 1);
        break;
    case TR_OP_REPORT:
        memcpy(&session->report, request->data, MIN(request->nbytes, sizeof session->report));
        break;
    case TR_OP_OPEN_CODE:
        open_code(session, request, reply);
        return note_start(session);
    case TR_OP_PROGRESS:
        show_progress(session, request);
        break;
    case TR_OP_PERF_MAP:
        rec_perf_maps_give(&session->perf_maps, session->fs, session->with_children,
                           session->scratch, reply);
        break;
    case TR_OP_METADATA:
        give_metadata(session, reply);
        break;
    default:
        reply->arg = -EINVAL;
    }
    return true;
}
