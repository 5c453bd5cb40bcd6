/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "champsim.h"

#include <inttypes.h>
#include <string.h>

#include "buffer.h"
#include "common/text.h"
#include "registers.h"
#include "reports.h"

/* ChampSim's input_instr. Numbers are little-endian. */
struct input_instr {
    uint64_t vaddr;
    uint8_t is_branch, is_taken;
    struct tf_registers registers;
    uint64_t written[2], read[4];
};
G_STATIC_ASSERT(sizeof(struct input_instr) == 64);

struct decoding {
    bool is_done, is_known;
    struct tf_registers registers;
};

struct tf_champsim {
    const tf_profile *profile;
    struct tf_disassembler *intel; /* its own, so that --syntax changes no record */
    struct decoding *decodings;    /* by instruction */
    struct tf_buffer *buffer;
    uint64_t nunknown, ncrowded; /* records */
    bool mixes_threads;
};

tf_champsim *tf_champsim_new(const tf_profile *profile, GError **error)
{
    g_autoptr(tf_champsim) champsim = g_new0(tf_champsim, 1);
    champsim->profile = profile;
    champsim->decodings = g_new0(struct decoding, profile->tables->insns->len);
    champsim->intel = tf_disassembler_new(TF_SYNTAX_INTEL, error);
    return champsim->intel ? g_steal_pointer(&champsim) : NULL;
}

void tf_champsim_free(tf_champsim *champsim)
{
    if (!champsim)
        return;
    tf_disassembler_free(champsim->intel);
    g_free(champsim->decodings);
    g_free(champsim);
}

static bool put_address(uint64_t *slots, size_t nslots, uint64_t vaddr)
{
    for (size_t i = 0; i < nslots; i++) {
        if (!slots[i] || slots[i] == GUINT64_TO_LE(vaddr)) {
            slots[i] = GUINT64_TO_LE(vaddr);
            return true;
        }
    }
    return false;
}

/* Returns whether all found a slot. Of a REP's iterations only the first does. */
static bool put_addresses(struct input_instr *record, const struct tf_execution *execution)
{
    bool fits = tf_execution_iterations(execution) <= 1;
    for (size_t i = 0; i < execution->naccesses; i++) {
        const struct tr_access *access = &execution->accesses[i];
        if (access->kind & TR_ACCESS_READ)
            fits &= put_address(record->read, G_N_ELEMENTS(record->read), access->vaddr);
        if (access->kind & TR_ACCESS_WRITE)
            fits &= put_address(record->written, G_N_ELEMENTS(record->written), access->vaddr);
    }
    return fits;
}

static bool write_record(const struct tf_execution *execution, void *data)
{
    tf_champsim *champsim = data;
    const struct tr_insn *insn = execution->insn;
    struct decoding *decoding = &champsim->decodings[execution->number];
    if (!decoding->is_done) {
        decoding->is_known = tf_registers_decode(champsim->intel, insn, &decoding->registers);
        decoding->is_done = true;
    }
    bool is_branch = insn->kind >= TR_INSN_BRANCH && insn->kind != TR_INSN_SYSTEM;
    struct input_instr record = {
        .vaddr = GUINT64_TO_LE(insn->vaddr),
        .is_branch = is_branch,
        .is_taken = insn->kind == TR_INSN_BRANCH ? execution->taken : is_branch,
        .registers = decoding->registers,
    };
    champsim->nunknown += !decoding->is_known;
    champsim->ncrowded += !put_addresses(&record, execution);
    char *out = memcpy(tf_buffer_room(champsim->buffer), &record, sizeof record);
    tf_buffer_advance(champsim->buffer, out + sizeof record);
    return !champsim->buffer->cause;
}

bool tf_champsim_write(tf_champsim *champsim, struct tf_stream *stream, FILE *file,
                       const char *path, GError **error)
{
    champsim->buffer = tf_buffer_new(file, path);
    stream->profile = champsim->profile;
    stream->visit = write_record;
    stream->data = champsim;
    bool done = tf_stream_walk(stream, error);
    champsim->mixes_threads |= stream->mixes_threads;
    return tf_buffer_close(g_steal_pointer(&champsim->buffer), done ? error : NULL) && done;
}

void tf_champsim_warn(const tf_champsim *champsim)
{
    if (champsim->mixes_threads)
        tr_say("warning: several threads take turns in one stream, which ChampSim runs as one");
    if (champsim->nunknown)
        tr_say("warning: records with no registers, since Capstone does not know the "
               "instruction: %" PRIu64,
               champsim->nunknown);
    if (champsim->ncrowded)
        tr_say("records that hold only the first addresses of a REP or the like: %" PRIu64,
               champsim->ncrowded);
}

bool tf_export_champsim(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    tf_warn_if_no_accesses(profile);
    g_autoptr(tf_champsim) champsim = tf_champsim_new(profile, error);
    struct tf_stream stream = { 0 };
    if (!champsim ||
        !tf_champsim_write(champsim, &stream, output->file, profile->options->output_path, error))
        return false;
    tf_warn_of_unlogged(profile, stream.unlogged, stream.logged + stream.unlogged);
    tf_champsim_warn(champsim);
    return true;
}
