/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "draft.h"

#include "forms.h"
#include "random.h"
#include "values.h"

static bool keeps_form(struct draft *draft)
{
    return encode(&draft->fields, &draft->decoded) &&
           form_key(&draft->fields, &draft->decoded.insn) == draft->key;
}

/* Only Zydis knows which values a field may take without leaving the form. */
void draft_try(struct draft *draft, uint8_t *field, unsigned value)
{
    uint8_t before = *field;
    *field = value;
    if (!keeps_form(draft))
        *field = before;
}

static void vary(struct draft *draft, uint8_t *field, unsigned limit)
{
    draft_try(draft, field, random_below(&draft->seed, limit));
}

static void vary_register(struct draft *draft, uint8_t *field)
{
    vary(draft, field, 8);
    if (draft->fields.mode_nbits == 64 || draft->fields.scheme != LEGACY)
        vary(draft, field, draft->fields.scheme == EVEX ? 32 : 16);
}

void draft_vary(struct draft *draft)
{
    struct fields *f = &draft->fields;
    for (size_t i = 0; i < sizeof f->tail; i++)
        f->tail[i] = random_bits(&draft->seed);
    f->optional_rex = one_in(&draft->seed, 4);
    f->address_prefix = one_in(&draft->seed, f->mode_nbits == 64 ? 12 : 60);
    vary_register(draft, &f->reg);
    vary_register(draft, &f->vvvv);
    if (f->aaa)
        vary(draft, &f->aaa, 8);
    if (f->mod != 3) {
        vary_register(draft, &f->index);
        vary_register(draft, &f->base);
        vary(draft, &f->scale, 4);
        /* Half get an 8-bit displacement, which EVEX scales by the operand's size. */
        f->mod = one_in(&draft->seed, 3) ? 1 : random_below(&draft->seed, 3);
    }
    if (f->mod == 3 || one_in(&draft->seed, 2))
        vary_register(draft, &f->rm);
}

static void put_immediates(struct draft *draft, int first)
{
    const ZydisDecodedInstruction *insn = &draft->decoded.insn;
    for (unsigned i = 0; i < 2; i++) {
        unsigned nbits = insn->raw.imm[i].size;
        uint64_t value = nbits == 8 && one_in(&draft->seed, 2)
                             ? random_bits(&draft->seed)
                             : random_integer(&draft->seed, MAX(nbits, 8));
        if (i == 0 && first != ANY_IMMEDIATE)
            value = first;
        memcpy(draft->decoded.bytes + insn->raw.imm[i].offset, &value, nbits / 8);
    }
}

bool draft_finish(struct draft *draft, int immediate)
{
    if (!keeps_form(draft))
        return false;
    decode(draft->fields.mode_nbits, &draft->decoded);
    put_immediates(draft, immediate);
    return true;
}
