/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Dinero IV's extended format: a letter, an address and a size, both in hexadecimal. */
#include "buffer.h"
#include "reports.h"
#include "stream.h"

static void write_reference(struct tf_buffer *buffer, const struct tr_page_map *pages, char letter,
                            uint64_t vaddr, unsigned nbytes)
{
    for (struct tf_bytes_at rest = { vaddr, nbytes }; rest.nbytes;) {
        struct tf_bytes_at part = tf_take_part(pages, &rest);
        char *out = tf_buffer_room(buffer);
        *out++ = letter;
        *out++ = ' ';
        tf_buffer_advance(buffer,
                          tf_put_hex(tf_put_hex(out, part.address, ' '), part.nbytes, '\n'));
    }
}

static bool write_execution(const struct tf_execution *execution, void *data)
{
    struct tf_buffer *buffer = data;
    const struct tr_page_map *pages = execution->pages;
    write_reference(buffer, pages, 'i', execution->insn->vaddr, execution->insn->nbytes);
    for (uint64_t turn = 0; turn < tf_execution_iterations(execution) && !buffer->cause; turn++) {
        for (size_t i = 0; i < execution->naccesses; i++) {
            const struct tr_access *access = &execution->accesses[i];
            if (access->kind & TR_ACCESS_READ)
                write_reference(buffer, pages, 'r', tr_access_vaddr(access, turn), access->nbytes);
            if (access->kind & TR_ACCESS_WRITE)
                write_reference(buffer, pages, 'w', tr_access_vaddr(access, turn), access->nbytes);
        }
    }
    return !buffer->cause;
}

bool tf_export_din(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    tf_warn_if_no_accesses(profile);
    struct tf_buffer *buffer = tf_buffer_new(output->file, profile->options->output_path);
    struct tf_stream stream = { .profile = profile, .visit = write_execution, .data = buffer };
    bool done = tf_stream_walk(&stream, error);
    if (!tf_buffer_close(buffer, done ? error : NULL) || !done)
        return false;
    tf_warn_of_unlogged(profile, stream.unlogged, stream.logged + stream.unlogged);
    return true;
}
