/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "files.h"

#include <string.h>

#include "guest/protocol/requests.h"
#include "trrecord/fs/journal.h"

void rec_answer_files(struct rec_fs *fs, GString *scratch, const struct rec_request *request,
                      struct rec_reply *reply)
{
    struct tr_guest_time now;
    if (request->nbytes < sizeof now)
        return;
    memcpy(&now, request->data, sizeof now);
    reply->data = g_string_set_size(scratch, TR_FS_MAX_MESSAGE_NBYTES)->str;
    reply->nbytes =
        rec_fs_serve(fs, (struct timespec){ now.seconds, now.nanoseconds },
                     request->data + sizeof now, request->nbytes - sizeof now, scratch->str);
}

struct server {
    struct rec_fs *fs;
    GString *scratch;
};

static bool answer(void *context, const struct rec_request *request, struct rec_reply *reply)
{
    const struct server *server = context;
    if (request->op == TR_OP_FILES)
        rec_answer_files(server->fs, server->scratch, request, reply);
    return true;
}

struct rec_finish rec_emulator_run_without_files(struct rec_emulation run)
{
    struct rec_journal empty;
    rec_journal_init(&empty, true);
    g_autofree char *error = NULL;
    g_autoptr(GString) scratch = g_string_new(NULL);
    struct rec_fs_options options = { .working_dir = "/", .journal = &empty, .stdin_fd = -1 };
    struct server server = { rec_fs_new(&options, &error), scratch };
    struct rec_finish finish = { .stop = TR_STOP_FAILED };
    run.answer = answer;
    run.context = &server;
    if (server.fs)
        finish = rec_emulator_run(&run);
    else
        g_strlcpy(finish.outcome.text, error, sizeof finish.outcome.text);
    rec_fs_free(server.fs);
    rec_journal_clear(&empty);
    return finish;
}
