/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "disassembler.h"

#include <capstone/capstone.h>

/* Indexed by the CPU mode's bits / 32. */
static const cs_mode modes[] = { CS_MODE_16, CS_MODE_32, CS_MODE_64 };

struct engine {
    csh handle;
    cs_insn *insn;
};

struct tf_disassembler {
    struct engine engines[G_N_ELEMENTS(modes)];
};

static cs_err open_engine(struct engine *engine, cs_mode mode, enum tf_syntax syntax)
{
    cs_err status = cs_open(CS_ARCH_X86, mode, &engine->handle);
    if (status != CS_ERR_OK)
        return status;
    engine->insn = cs_malloc(engine->handle);
    return cs_option(engine->handle, CS_OPT_SYNTAX,
                     syntax == TF_SYNTAX_INTEL ? CS_OPT_SYNTAX_INTEL : CS_OPT_SYNTAX_ATT);
}

struct tf_disassembler *tf_disassembler_new(enum tf_syntax syntax, GError **error)
{
    struct tf_disassembler *disassembler = g_new0(struct tf_disassembler, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        cs_err status = open_engine(&disassembler->engines[i], modes[i], syntax);
        if (status != CS_ERR_OK) {
            (void)tf_fail(error, "Capstone: %s", cs_strerror(status));
            tf_disassembler_free(disassembler);
            return NULL;
        }
    }
    return disassembler;
}

void tf_disassembler_free(struct tf_disassembler *disassembler)
{
    for (size_t i = 0; disassembler && i < G_N_ELEMENTS(modes); i++) {
        struct engine *engine = &disassembler->engines[i];
        if (engine->insn)
            cs_free(engine->insn, 1);
        cs_close(&engine->handle);
    }
    g_free(disassembler);
}

const cs_insn *tf_capstone_insn(struct tf_disassembler *disassembler, const struct tr_insn *insn,
                                uint64_t address)
{
    struct engine *engine = &disassembler->engines[insn->bits / 32];
    const uint8_t *bytes = insn->bytes;
    size_t nleft = insn->nbytes;
    bool decoded = cs_disasm_iter(engine->handle, &bytes, &nleft, &address, engine->insn);
    return decoded && nleft == 0 ? engine->insn : NULL;
}

char *tf_disassemble(struct tf_disassembler *disassembler, const struct tr_insn *insn,
                     uint64_t address)
{
    const cs_insn *decoded = tf_capstone_insn(disassembler, insn, address);
    if (decoded)
        return g_strchomp(g_strconcat(decoded->mnemonic, " ", decoded->op_str, NULL));
    GString *text = g_string_new(".byte");
    for (unsigned i = 0; i < insn->nbytes; i++)
        g_string_append_printf(text, "%s 0x%02x", i ? "," : "", insn->bytes[i]);
    return g_string_free(text, FALSE);
}
