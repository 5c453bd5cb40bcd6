/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "forms.h"

#include "extensions.h"
#include "rules.h"

struct search {
    GArray *forms;
    GHashTable *seen;
};

uint64_t form_key(const struct fields *f, const ZydisDecodedInstruction *insn)
{
    bool has_memory = (insn->attributes & ZYDIS_ATTRIB_HAS_MODRM) && f->mod != 3;
    const struct {
        unsigned value, nbits;
    } parts[] = { { insn->mnemonic, 12 },
                  { insn->meta.isa_set, 9 },
                  { f->mode_nbits == 64, 1 },
                  { f->scheme, 2 },
                  { f->lock != 0, 1 },
                  { f->repeat & 3, 2 },
                  { f->operand_prefix, 1 },
                  { f->pp, 2 },
                  { f->map, 3 },
                  { f->opcode, 8 },
                  { f->w, 1 },
                  { f->length, 2 },
                  { f->aaa != 0, 1 },
                  { f->z, 1 },
                  { f->b, 1 },
                  { has_memory, 1 },
                  { insn->meta.branch_type, 2 } };
    uint64_t key = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        key = key << parts[i].nbits | parts[i].value;
    return key;
}

static bool has_idle_prefix(const ZydisDecodedInstruction *insn)
{
    for (unsigned i = 0; i < insn->raw.prefix_count; i++)
        if (insn->raw.prefixes[i].type == ZYDIS_PREFIX_TYPE_IGNORED)
            return true;
    return false;
}

static void try_fields(struct search *search, const struct fields *fields)
{
    struct decoded decoded;
    uint64_t features;
    if (encode(fields, &decoded) && !has_idle_prefix(&decoded.insn) &&
        features_needed(&decoded.insn, &features) && rules_admit(&decoded.insn) &&
        g_hash_table_add(search->seen, GSIZE_TO_POINTER(form_key(fields, &decoded.insn))))
        g_array_append_val(search->forms, *fields);
}

/* A gather's registers must differ, and only the legacy maps hide opcodes in r/m. */
static void try_opcodes(struct search *search, struct fields f)
{
    f.index = 2;
    f.base = 3;
    for (unsigned opcode = 0; opcode < 256; opcode++) {
        f.opcode = opcode;
        for (f.reg = 0; f.reg < 8; f.reg++) {
            f.mod = 0;
            f.rm = 4;
            try_fields(search, &f);
            f.mod = 3;
            for (f.rm = 0; f.rm < (f.scheme == LEGACY && f.map < 2 ? 8 : 1); f.rm++)
                try_fields(search, &f);
        }
    }
}

static void try_legacy(struct search *search, struct fields f)
{
    static const uint8_t repeats[] = { 0, 0xf2, 0xf3 };
    if (f.w && f.mode_nbits == 32)
        return;
    for (f.map = 0; f.map < 4; f.map++)
        for (unsigned prefixes = 0; prefixes < 4 * G_N_ELEMENTS(repeats); prefixes++) {
            f.operand_prefix = prefixes & 1;
            f.lock = prefixes & 2 ? 0xf0 : 0;
            f.repeat = repeats[prefixes / 4];
            try_opcodes(search, f);
        }
}

static void try_vex(struct search *search, struct fields f)
{
    f.scheme = VEX;
    for (f.map = 1; f.map < 4; f.map++)
        for (f.pp = 0; f.pp < 4; f.pp++)
            for (f.length = 0; f.length < 2; f.length++)
                try_opcodes(search, f);
}

static void try_evex(struct search *search, struct fields f)
{
    f.scheme = EVEX;
    for (f.map = 1; f.map < 7; f.map += f.map == 3 ? 2 : 1)
        for (f.pp = 0; f.pp < 4; f.pp++)
            for (f.length = 0; f.length < 4; f.length++)
                for (unsigned variant = 0; variant < 6; variant++) {
                    f.b = variant & 1;
                    f.aaa = variant >= 2;
                    f.z = variant >= 4;
                    try_opcodes(search, f);
                }
}

GArray *forms_find(void)
{
    struct search search = { g_array_new(false, false, sizeof(struct fields)),
                             g_hash_table_new(NULL, NULL) };
    for (struct fields f = { .mode_nbits = 64 }; f.mode_nbits; f.mode_nbits -= 32)
        for (f.w = 0; f.w < 2; f.w++) {
            try_legacy(&search, f);
            try_vex(&search, f);
            try_evex(&search, f);
        }
    g_hash_table_unref(search.seen);
    return search.forms;
}
