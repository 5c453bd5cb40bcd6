/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One executed instruction a line, with tabs between its fields. */
#include <inttypes.h>

#include "buffer.h"
#include "common/text.h"
#include "reports.h"
#include "stream.h"

struct text_export {
    const tf_profile *profile;
    struct tf_buffer *buffer;
    char **descriptions; /* by instruction, made on demand */
};

static char *location_of(const tf_profile *profile, const struct tf_execution *execution)
{
    char *location = tf_insn_location(profile->names, execution->number);
    const char *module = tf_module_name(profile->tables, execution->insn->module);
    if (location || !module)
        return location ? location : g_strdup("-");
    return g_strdup_printf("%s+0x%" PRIx64, module,
                           tf_insn_address(profile->tables, execution->insn));
}

static char *describe(const tf_profile *profile, const struct tf_execution *execution)
{
    const struct tr_insn *insn = execution->insn;
    g_autofree char *raw_location = location_of(profile, execution);
    g_autofree char *location = tr_printable(raw_location);
    g_autofree char *disassembly = tf_disassemble(profile->disassembler, insn, insn->vaddr);
    return g_strdup_printf("0x%" PRIx64 "\t%s\t%s", insn->vaddr, location, disassembly);
}

/* Such as " @0x5ffc,0x2000": where its part of each page starts, from the lowest. */
static void write_paddrs(struct tf_buffer *buffer, const struct tr_page_map *pages,
                         struct tf_bytes_at rest)
{
    for (const char *before = " @"; rest.nbytes && !buffer->cause; before = ",") {
        uint64_t paddr = tf_take_part(pages, &rest).address;
        char *out = g_stpcpy(tf_buffer_room(buffer), before);
        tf_buffer_advance(buffer, paddr == TR_NO_PADDR
                                      ? g_stpcpy(out, "-")
                                      : tf_put_hex(g_stpcpy(out, "0x"), paddr, ' ') - 1);
    }
}

/* Such as "r 0x1000 8", or "w 0x1000 1 x4096" and "w 0x1fff 1 x-4096" for a REP. */
static void write_access(struct tf_buffer *buffer, const struct tr_page_map *pages, char letter,
                         const struct tr_access *access)
{
    char *out = tf_buffer_room(buffer);
    *out++ = '\t';
    *out++ = letter;
    out = tf_put_hex(g_stpcpy(out, " 0x"), access->vaddr, ' ');
    out = tf_put_decimal(out, access->nbytes, ' ');
    if (access->count > 1)
        out = tf_put_decimal(g_stpcpy(out, access->descends ? "x-" : "x"), access->count, ' ');
    tf_buffer_advance(buffer, out - 1);
    if (pages)
        write_paddrs(
            buffer, pages,
            (struct tf_bytes_at){ tr_access_lowest_vaddr(access), access->count * access->nbytes });
}

static bool write_execution(const struct tf_execution *execution, void *data)
{
    struct text_export *export = data;
    struct tf_buffer *buffer = export->buffer;
    char **description = &export->descriptions[execution->number];
    if (!*description)
        *description = describe(export->profile, execution);
    char *out = tf_put_decimal(tf_buffer_room(buffer), execution->at, '\t');
    tf_buffer_advance(buffer, tf_put_decimal(out, execution->event->thread + 1, '\t'));
    tf_buffer_text(buffer, *description);
    if (execution->pages)
        write_access(
            buffer, execution->pages, 'i',
            &(struct tr_access){ execution->insn->vaddr, 1, .nbytes = execution->insn->nbytes });
    for (size_t i = 0; i < execution->naccesses; i++) {
        const struct tr_access *access = &execution->accesses[i];
        write_access(buffer, execution->pages, "prwm"[access->kind], access);
    }
    tf_buffer_text(buffer, "\n");
    return !buffer->cause;
}

bool tf_export_text(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    tf_warn_if_no_accesses(profile);
    g_autoptr(GPtrArray) descriptions = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(descriptions, (int)profile->tables->insns->len);
    struct text_export export = { profile,
                                  tf_buffer_new(output->file, profile->options->output_path),
                                  (char **)descriptions->pdata };
    struct tf_stream stream = {
        .profile = profile, .visit = write_execution, .data = &export, .takes_prefetches = true
    };
    bool done = tf_stream_walk(&stream, error);
    if (!tf_buffer_close(export.buffer, done ? error : NULL) || !done)
        return false;
    tf_warn_of_unlogged(profile, stream.unlogged, stream.logged + stream.unlogged);
    return true;
}
