/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Dinero IV's extended format: a letter, an address and a size, both in hexadecimal. */
#include "reports.h"
#include "spool.h"
#include "stream.h"

static void write_reference(struct tr_spool *spool, char letter, uint64_t vaddr, unsigned nbytes)
{
    char *out = tr_spool_room(spool);
    *out++ = letter;
    *out++ = ' ';
    tr_spool_advance(spool, tr_put_hex(tr_put_hex(out, vaddr, ' '), nbytes, '\n'));
}

static bool write_execution(const struct tr_execution *execution, void *data)
{
    struct tr_spool *spool = data;
    write_reference(spool, 'i', execution->insn->vaddr, execution->insn->nbytes);
    for (uint64_t turn = 0; turn < tr_execution_iterations(execution) && !spool->cause; turn++) {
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

bool tr_export_din(const tr_profile *profile, const struct tr_output *output, GError **error)
{
    tr_warn_if_no_accesses(profile);
    struct tr_spool *spool = tr_spool_new(output->file, profile->options->output_path);
    struct tr_stream stream = { .profile = profile, .visit = write_execution, .data = spool };
    bool done = tr_stream_block(&stream, error);
    if (!tr_spool_close(spool, done ? error : NULL) || !done)
        return false;
    tr_warn_of_unlogged(profile, stream.unlogged, stream.logged + stream.unlogged);
    return true;
}
