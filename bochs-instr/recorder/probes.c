/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>

#include "bochs-instr/symbols/probe_sites.h"
#include "internal.h"

struct outcome {
    bool is_found, is_reached;
    const char *absent_register; /* one that could not be logged, or NULL */
    const char *sharer;          /* that of a site which was reached, or NULL */
    struct tb_probe_findings findings;
};

/* A register's value as an instruction of the running superblock started. */
struct hit {
    unsigned nth;
    uint32_t probe;
    const char *place;
    const struct tr_register *reg;
    uint64_t value;
};

/* An instruction that faults or is interrupted starts again, but was reached only once. */
struct retry {
    uint64_t vaddr;
    unsigned nhandlers;
    bool has_looped; /* and has yet to start: a jump back to it was interrupted */
};

struct tb_probes {
    const GPtrArray *wanted;  /* struct tr_probe */
    struct outcome *outcomes; /* by probe */
    tb_probe_watcher *watch;
    GString *name;

    /* Of the running superblock. */
    uint64_t values[TR_SOURCES];
    uint32_t sources; /* those of `values` that were told since the last probed instruction */
    GArray *hits;     /* struct hit */
    guint nmarked;
    bool has_started, had_started; /* a probed instruction, before and after its arrival */
    uint64_t started_vaddr;
};

static const struct tr_probe *probe_at(const struct tb_probes *probes, uint32_t index)
{
    return probes->wanted->pdata[index];
}

static const struct tr_register *register_at(const GArray *registers, guint index)
{
    return &g_array_index(registers, struct tr_register, index);
}

static uint32_t sources_of(const GArray *registers)
{
    uint32_t sources = 0;
    for (guint i = 0; i < registers->len; i++)
        sources |= 1U << register_at(registers, i)->source;
    return sources;
}

static void watch(const struct tb_probes *probes, uint32_t index, uint64_t vaddr, bool may_be_go)
{
    const struct tr_probe *probe = probe_at(probes, index);
    probes->watch(vaddr,
                  sources_of(probe->registers) | (may_be_go ? sources_of(probe->go_registers) : 0));
}

void tb_recorder_want_probes(struct tb_recorder *r, const GPtrArray *wanted,
                             tb_probe_watcher *watcher)
{
    r->probes = g_new(struct tb_probes, 1);
    *r->probes = (struct tb_probes){ wanted, g_new0(struct outcome, wanted->len), watcher,
                                     g_string_new(NULL),
                                     .hits = g_array_new(FALSE, FALSE, sizeof(struct hit)) };
    for (uint32_t i = 0; i < wanted->len; i++)
        if (probe_at(r->probes, i)->kind == TR_PLACE_ADDRESS)
            watch(r->probes, i, probe_at(r->probes, i)->address, true);
}

void tb_probes_free(struct tb_probes *probes)
{
    if (!probes)
        return;
    g_array_unref(probes->hits);
    g_string_free(probes->name, TRUE);
    g_free(probes->outcomes);
    g_free(probes);
}

static bool applies(const struct tb_probes *probes, const struct tb_probe_site *site,
                    struct tb_mapped mapped)
{
    return probe_at(probes, site->probe)->kind != TR_PLACE_ADDRESS ||
           (mapped.is_program && mapped.bias);
}

void tb_probes_map(struct tb_probes *probes, const struct tb_address_space *space, uint64_t vaddr,
                   uint64_t nbytes)
{
    struct tb_mapped mapped = tb_address_space_at(space, vaddr);
    const struct tb_probe_sites *sites = mapped.file ? mapped.file->probe_sites : NULL;
    if (!sites)
        return;
    const struct tb_probe_site *site;
    for (uint32_t i = 0; (site = tb_probe_site_at(sites, i)); i++) {
        probes->outcomes[site->probe].is_found = true;
        if (site->address + mapped.bias - vaddr < nbytes && applies(probes, site, mapped))
            watch(probes, site->probe, site->address + mapped.bias, sites->go_text.nbytes);
    }
    for (uint32_t i = 0; i < probes->wanted->len; i++) {
        struct tb_probe_findings *all = &probes->outcomes[i].findings;
        all->is_inlined |= sites->findings[i].is_inlined;
        all->is_past_code |= sites->findings[i].is_past_code;
        all->next_line = all->next_line ? all->next_line : sites->findings[i].next_line;
    }
}

static uint64_t narrowed(uint64_t value, const struct tr_register *reg, unsigned bits)
{
    unsigned nspare_bits = 64 - MIN(8U * reg->nbytes, bits);
    value <<= nspare_bits;
    return reg->is_signed ? (uint64_t)((int64_t)value >> nspare_bits) : value >> nspare_bits;
}

static void add_hits(struct tb_probes *probes, struct hit hit, unsigned bits, bool is_go)
{
    const struct tr_probe *probe = probe_at(probes, hit.probe);
    const GArray *registers = is_go && bits == 64 ? probe->go_registers : probe->registers;
    for (guint i = 0; i < registers->len; i++) {
        hit.reg = register_at(registers, i);
        hit.value = narrowed(probes->values[hit.reg->source], hit.reg, bits);
        bool is_of_mode = !hit.reg->only_bits || hit.reg->only_bits == bits;
        if (is_of_mode && probes->sources >> hit.reg->source & 1)
            g_array_append_val(probes->hits, hit);
        else if (is_of_mode || !probe->has_default_registers)
            probes->outcomes[hit.probe].absent_register = hit.reg->name;
    }
}

static const struct retry *retry_at(const struct tb_task *task, guint index)
{
    return &g_array_index(task->probed, struct retry, index);
}

static guint count_retries(const struct tb_task *task)
{
    return task->probed ? task->probed->len : 0;
}

static bool is_retry(const struct tb_task *task, uint64_t vaddr, bool has_looped)
{
    for (guint i = 0; i < count_retries(task); i++)
        if (retry_at(task, i)->vaddr == vaddr && retry_at(task, i)->has_looped == has_looped &&
            retry_at(task, i)->nhandlers == task->stack->nhandlers)
            return true;
    return false;
}

static void add_retry(struct tb_task *task, uint64_t vaddr, bool has_looped)
{
    if (!task->probed)
        task->probed = g_array_new(FALSE, FALSE, sizeof(struct retry));
    g_array_append_vals(task->probed, &(struct retry){ vaddr, task->stack->nhandlers, has_looped },
                        1);
}

static uint64_t thread_count(const struct tb_recorder *r)
{
    return r->task->count + r->count - r->task_since;
}

/* One that is not taken may lead into the next function. */
static bool follows_jump_back(const struct tb_task *task, uint64_t count, uint64_t vaddr)
{
    return count == task->jump_back.count_after && vaddr <= task->jump_back.vaddr;
}

void tb_probes_interrupt(struct tb_recorder *r, uint64_t vaddr)
{
    if (follows_jump_back(r->task, thread_count(r), vaddr))
        add_retry(r->task, vaddr, true);
}

/* The emulator watches an address in every process, whatever is mapped there. */
static void find_hits(struct tb_recorder *r, unsigned nth, uint64_t vaddr, unsigned bits)
{
    struct tb_probes *probes = r->probes;
    struct tb_mapped mapped = tb_address_space_at(r->task->process->space, vaddr);
    const struct tb_probe_sites *sites = mapped.file ? mapped.file->probe_sites : NULL;
    bool is_go = sites && tb_go_text_holds(sites->go_text, vaddr - mapped.bias);
    for (uint32_t i = 0; i < probes->wanted->len; i++) {
        const struct tr_probe *probe = probe_at(probes, i);
        if (probe->kind == TR_PLACE_ADDRESS && probe->address == vaddr)
            add_hits(probes, (struct hit){ nth, i, .place = probe->place }, bits, is_go);
    }
    if (!sites)
        return;
    uint64_t count = thread_count(r) + nth;
    bool has_looped =
        follows_jump_back(r->task, count, vaddr) || (!nth && is_retry(r->task, vaddr, true));
    const struct tb_probe_site *site;
    for (uint32_t i = tb_probe_sites_search(sites, vaddr - mapped.bias);
         (site = tb_probe_site_at(sites, i)) && site->address == vaddr - mapped.bias; i++) {
        if (site->role == TB_SITE_JUMP_BACK)
            r->task->jump_back = (struct tb_jump_back){ count + 1, vaddr };
        else if (applies(probes, site, mapped) && !(has_looped && site->role == TB_SITE_START))
            add_hits(probes, (struct hit){ nth, site->probe, .place = site->name }, bits, is_go);
        if (site->sharer)
            probes->outcomes[site->probe].sharer = site->sharer;
    }
}

void tb_probes_take(struct tb_recorder *r, enum tb_number_kind kind, unsigned index, uint64_t value)
{
    struct tb_probes *probes = r->probes;
    if (kind == TB_NUMBER_REGISTER) {
        probes->values[index] = value;
        probes->sources |= 1U << index;
        return;
    }
    if (index || !is_retry(r->task, value, false))
        find_hits(r, index, value, kind == TB_NUMBER_PROBE_64 ? 64 : 32);
    probes->sources = 0;
    probes->has_started = true;
    probes->started_vaddr = value;
}

bool tb_probes_are_pending(const struct tb_recorder *r)
{
    return r->probes->has_started || count_retries(r->task);
}

/* Only a handler's code can come between an instruction and its retry. */
void tb_probes_arrive(struct tb_recorder *r)
{
    struct tb_task *task = r->task;
    for (guint n;
         (n = count_retries(task)) && retry_at(task, n - 1)->nhandlers >= task->stack->nhandlers;)
        g_array_set_size(task->probed, n - 1);
    r->probes->had_started = r->probes->has_started;
    r->probes->has_started = false;
}

static void put_mark(struct tb_recorder *r, const struct hit *hit)
{
    GString *name = g_string_assign(r->probes->name, hit->place);
    g_string_append(g_string_append_c(name, ':'), hit->reg->name);
    struct tr_mark mark = { r->task->process->number, TR_MARK_PROBE, TR_TEXT_WHOLE, name->str };
    tb_step_buffer_settle(&r->out);
    tb_step_buffer_send(&r->out);
    tr_writer_step_with_operand(r->out.writer, tr_writer_mark(r->out.writer, &mark),
                                &(struct tr_mark_operand){ .number = hit->value });
    r->probes->outcomes[hit->probe].is_reached = true;
}

unsigned tb_probes_put(struct tb_recorder *r, unsigned nth)
{
    struct tb_probes *probes = r->probes;
    for (; probes->nmarked < probes->hits->len; probes->nmarked++) {
        const struct hit *hit = &g_array_index(probes->hits, struct hit, probes->nmarked);
        if (hit->nth > nth)
            return hit->nth;
        put_mark(r, hit);
    }
    g_array_set_size(probes->hits, probes->nmarked = 0);
    return TB_SUPERBLOCK_MAX_LENGTH;
}

bool tb_probes_cut(struct tb_recorder *r, uint64_t vaddr)
{
    if (!r->probes->had_started || r->probes->started_vaddr != vaddr)
        return false;
    add_retry(r->task, vaddr, false);
    return r->probes->hits->len;
}

/* NULL if all is well. */
static char *describe(const struct tr_probe *probe, const struct outcome *outcome)
{
    if (outcome->absent_register)
        return g_strdup_printf("ran in 32-bit code that had no %s", outcome->absent_register);
    if (outcome->findings.is_inlined)
        return g_strdup_printf("misses %s calls, which were inlined; probe a line of the function",
                               outcome->is_found ? "some" : "its");
    if (outcome->sharer)
        return g_strdup_printf("also logs the calls of %s, since one routine serves both",
                               outcome->sharer);
    if (outcome->is_reached)
        return NULL;
    if (outcome->is_found || probe->kind == TR_PLACE_ADDRESS)
        return g_strdup("was never reached");
    if (outcome->findings.is_past_code)
        return g_strdup("lies past the end of the code");
    if (outcome->findings.next_line)
        return g_strdup_printf("matches no code; the next line that has any is %" PRIu32,
                               outcome->findings.next_line);
    if (probe->kind == TR_PLACE_LINE)
        return g_strdup(
            "matches no line in the program or its libraries; that needs a build with -g");
    return g_strconcat("matches no symbol in the program or its libraries",
                       g_str_has_prefix(probe->place, ".L")
                           ? "; -Wa,-L keeps .L labels"
                           : "; in a stripped file, give MODULE+ADDRESS",
                       NULL);
}

GPtrArray *tb_recorder_unmet_probes(const struct tb_recorder *r)
{
    GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t i = 0; r->probes && i < r->probes->wanted->len; i++) {
        const struct tr_probe *probe = probe_at(r->probes, i);
        g_autofree char *text = describe(probe, &r->probes->outcomes[i]);
        if (text)
            g_ptr_array_add(warnings, g_strdup_printf("--probe '%s' %s", probe->place, text));
    }
    return warnings;
}
