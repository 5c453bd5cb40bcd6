/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "champsim.h"

#include <inttypes.h>
#include <string.h>

#include "buffer.h"
#include "common/text.h"
#include "filter/base/warning.h"
#include "registers.h"
#include "reports.h"

#define LINE_NBYTES 64
#define MAX_QUIET_LOSS 0.01

/* ChampSim's input_instr. Numbers are little-endian. */
struct input_instr {
    uint64_t address;
    uint8_t is_branch, is_taken;
    struct tf_registers registers;
    uint64_t written[2], read[4];
};
G_STATIC_ASSERT(sizeof(struct input_instr) == 64);

struct decoding {
    bool is_done, is_known;
    struct tf_dependences dependences;
};

struct tf_champsim {
    const tf_profile *profile;
    enum tf_rep_records rep;
    struct decoding *decodings;  /* by instruction */
    uint64_t nunknown, ncrowded; /* records */
    double nbytes, lost_nbytes;  /* of data; the second in iterations with no record */
    bool mixes_threads;

    /* Of the file in hand. */
    struct tf_champsim_file *out;
    struct tf_buffer *buffer;
    uint64_t last_address;
    uint8_t x87_top;
};

tf_champsim *tf_champsim_new(const tf_profile *profile)
{
    tf_champsim *champsim = g_new0(tf_champsim, 1);
    champsim->profile = profile;
    champsim->rep = tf_study_settings(profile->options)->rep;
    champsim->decodings = g_new0(struct decoding, profile->tables->insns->len);
    return champsim;
}

void tf_champsim_free(tf_champsim *champsim)
{
    g_free(champsim->decodings);
    g_free(champsim);
}

/* 0, which ChampSim takes for none, if a prefetch has no physical address. */
static uint64_t address_of(const struct tf_execution *execution, uint64_t vaddr)
{
    if (!execution->pages)
        return vaddr;
    uint64_t paddr = tr_page_map_paddr(execution->pages, vaddr);
    return paddr == TR_NO_PADDR ? 0 : paddr;
}

static bool put_address(uint64_t *slots, size_t nslots, uint64_t address)
{
    for (size_t i = 0; i < nslots; i++) {
        if (!slots[i] || slots[i] == GUINT64_TO_LE(address)) {
            slots[i] = GUINT64_TO_LE(address);
            return true;
        }
    }
    return false;
}

/* Returns whether all found a slot. */
static bool put_addresses(struct input_instr *record, const struct tf_execution *execution,
                          uint64_t iteration)
{
    bool fits = true;
    for (size_t i = 0; i < execution->naccesses; i++) {
        const struct tr_access *access = &execution->accesses[i];
        uint64_t address = address_of(execution, tr_access_vaddr(access, iteration));
        if (access->kind != TR_ACCESS_WRITE) /* to Pin, a prefetch reads its operand */
            fits &= put_address(record->read, G_N_ELEMENTS(record->read), address);
        if (access->kind & TR_ACCESS_WRITE)
            fits &= put_address(record->written, G_N_ELEMENTS(record->written), address);
    }
    return fits;
}

/* The first iteration after this one in which an operand starts in another line. */
static uint64_t next_line_at(const struct tf_execution *execution, uint64_t iteration)
{
    uint64_t nsteps = LINE_NBYTES;
    for (size_t i = 0; i < execution->naccesses; i++) {
        const struct tr_access *access = &execution->accesses[i];
        uint64_t offset = tr_access_vaddr(access, iteration) % LINE_NBYTES;
        uint64_t room = access->descends ? offset : LINE_NBYTES - 1 - offset;
        nsteps = MIN(nsteps, room / MAX(access->nbytes, 1) + 1);
    }
    return iteration + nsteps;
}

static void put_record(tf_champsim *champsim, const struct input_instr *record)
{
    char *out = memcpy(tf_buffer_room(champsim->buffer), record, sizeof *record);
    tf_buffer_advance(champsim->buffer, out + sizeof *record);
}

/* Returns how many records it wrote. */
static uint64_t put_iterations(tf_champsim *champsim, const struct input_instr *bare,
                               const struct tf_execution *execution)
{
    uint64_t niterations = tf_execution_iterations(execution), iteration = 0, nrecords = 0;
    for (bool is_last = false; !is_last && !champsim->buffer->cause; nrecords++) {
        struct input_instr record = *bare;
        champsim->ncrowded += !put_addresses(&record, execution, iteration);
        iteration =
            champsim->rep == TF_REP_LINE ? next_line_at(execution, iteration) : iteration + 1;
        is_last = champsim->rep == TF_REP_ONCE || iteration >= niterations;
        /* Or ChampSim would have each wait for the load of the one before. */
        if (!is_last)
            memset(record.registers.written, 0, sizeof record.registers.written);
        put_record(champsim, &record);
    }
    for (size_t i = 0; i < execution->naccesses; i++) {
        double nbytes = execution->accesses[i].nbytes;
        champsim->nbytes += nbytes * (double)niterations;
        champsim->lost_nbytes +=
            champsim->rep == TF_REP_ONCE ? nbytes * (double)(niterations - 1) : 0;
    }
    return nrecords;
}

static bool write_execution(const struct tf_execution *execution, void *data)
{
    tf_champsim *champsim = data;
    const struct tr_insn *insn = execution->insn;
    struct decoding *decoding = &champsim->decodings[execution->number];
    if (!decoding->is_done) {
        decoding->is_known = tf_dependences_decode(insn, &decoding->dependences);
        decoding->is_done = true;
    }
    bool is_branch = insn->kind >= TR_INSN_BRANCH && insn->kind != TR_INSN_SYSTEM;
    champsim->last_address = address_of(execution, insn->vaddr);
    struct input_instr record = {
        .address = GUINT64_TO_LE(champsim->last_address),
        .is_branch = is_branch,
        .is_taken = insn->kind == TR_INSN_BRANCH ? execution->taken : is_branch,
        .registers = tf_dependences_next(&decoding->dependences, &champsim->x87_top),
    };
    champsim->nunknown += !decoding->is_known;
    uint64_t nrecords = put_iterations(champsim, &record, execution);
    champsim->out->nrecords += nrecords;
    champsim->out->nwarmup_records += execution->at < champsim->out->warmup_end ? nrecords : 0;
    return !champsim->buffer->cause;
}

/* The tail is no-ops in the last line that was fetched, so that it disturbs nothing. */
bool tf_champsim_write(tf_champsim *champsim, struct tf_stream *stream,
                       struct tf_champsim_file *out, GError **error)
{
    champsim->out = out;
    champsim->buffer = tf_buffer_new(out->file, out->path);
    champsim->x87_top = 0;
    stream->profile = champsim->profile;
    stream->takes_prefetches = true;
    stream->visit = write_execution;
    stream->data = champsim;
    bool done = tf_stream_walk(stream, error);
    for (unsigned i = 0; out->has_tail && i < TF_CHAMPSIM_TAIL_NRECORDS; i++)
        put_record(champsim,
                   &(struct input_instr){ .address = GUINT64_TO_LE(champsim->last_address) });
    champsim->mixes_threads |= stream->mixes_threads;
    champsim->out = NULL;
    return tf_buffer_close(g_steal_pointer(&champsim->buffer), done ? error : NULL) && done;
}

void tf_champsim_warn(const tf_champsim *champsim)
{
    if (champsim->mixes_threads)
        tf_warn("several threads take turns in one stream, which ChampSim runs as one");
    if (champsim->nunknown)
        tf_warn("records with no registers, since Zydis does not know the "
                "instruction: %" PRIu64,
                champsim->nunknown);
    if (champsim->ncrowded)
        tr_say("records that hold only the first addresses of a gather or the like: %" PRIu64,
               champsim->ncrowded);
    if (champsim->lost_nbytes > MAX_QUIET_LOSS * champsim->nbytes)
        tf_warn("each REP has one record, which loses %.1f%% of the bytes accessed; use "
                "--rep line",
                100 * champsim->lost_nbytes / champsim->nbytes);
}

bool tf_export_champsim(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    tf_warn_if_no_accesses(profile);
    g_autoptr(tf_champsim) champsim = tf_champsim_new(profile);
    struct tf_stream stream = { 0 };
    struct tf_champsim_file out = { .file = output->file, .path = profile->options->output_path };
    if (!tf_champsim_write(champsim, &stream, &out, error))
        return false;
    tf_warn_of_unlogged(profile, stream.unlogged, stream.logged + stream.unlogged);
    tf_champsim_warn(champsim);
    return true;
}
