/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Dinero IV's extended format: a letter, an address and a size, both in hexadecimal. */
#include "buffer.h"
#include "reports.h"
#include "stream.h"

static void write_reference(struct tf_spool *spool, char letter, uint64_t vaddr, unsigned nbytes)
{
    char *out = tf_spool_room(spool);
    *out++ = letter;
    *out++ = ' ';
    tf_spool_advance(spool, tf_put_hex(tf_put_hex(out, vaddr, ' '), nbytes, '\n'));
}

static bool write_execution(const struct tf_execution *execution, void *data)
{
    struct tf_spool *spool = data;
    write_reference(spool, 'i', execution->insn->vaddr, execution->insn->nbytes);
    for (uint64_t turn = 0; turn < tf_execution_iterations(execution) && !spool->cause; turn++) {
        for (size_t i = 0; i < execution->naccesses; i++) {
            const struct tr_access *access = &execution->accesses[i];
            if (access->kind & TR_ACCESS_READ)
                write_reference(spool, 'r', tr_access_vaddr(access, turn), access->nbytes);
            if (access->kind & TR_ACCESS_WRITE)
                write_reference(spool, 'w', tr_access_vaddr(access, turn), access->nbytes);
        }
    }
    return !spool->cause;
}

bool tf_export_din(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    tf_warn_if_no_accesses(profile);
    struct tf_spool *spool = tf_spool_new(output->file, profile->options->output_path);
    struct tf_stream stream = { .profile = profile, .visit = write_execution, .data = spool };
    bool done = tf_stream_block(&stream, error);
    if (!tf_spool_close(spool, done ? error : NULL) || !done)
        return false;
    tf_warn_of_unlogged(profile, stream.unlogged, stream.logged + stream.unlogged);
    return true;
}
