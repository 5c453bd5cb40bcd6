/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "encoding.h"

#include <glib.h>

static const ZydisDecoder *decoder_for(unsigned mode_nbits)
{
    static ZydisDecoder decoders[2];
    static bool is_ready[2];
    bool is_long = mode_nbits == 64;
    ZydisDecoder *decoder = &decoders[is_long];
    if (!is_ready[is_long]) {
        ZydisDecoderInit(decoder,
                         is_long ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LONG_COMPAT_32,
                         is_long ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
        /* Linux leaves both off, which makes their hints plain NOPs. */
        ZydisDecoderEnableMode(decoder, ZYDIS_DECODER_MODE_MPX, false);
        ZydisDecoderEnableMode(decoder, ZYDIS_DECODER_MODE_CET, false);
        is_ready[is_long] = true;
    }
    return decoder;
}

static bool has_sib(const struct fields *f)
{
    return f->mod != 3 && (f->rm & 7) == 4;
}

static unsigned rxb_of(const struct fields *f)
{
    unsigned x = has_sib(f) ? f->index >> 3 : f->rm >> 4;
    unsigned b = (has_sib(f) ? f->base : f->rm) >> 3;
    return (f->reg >> 3 & 1) << 2 | (x & 1) << 1 | (b & 1);
}

static uint8_t *put_legacy(const struct fields *f, uint8_t *at)
{
    if (f->lock)
        *at++ = f->lock;
    if (f->operand_prefix)
        *at++ = 0x66;
    if (f->repeat)
        *at++ = f->repeat;
    if (f->w || rxb_of(f) || (f->optional_rex && f->mode_nbits == 64))
        *at++ = 0x40 | f->w << 3 | rxb_of(f);
    if (f->map)
        *at++ = 0x0f;
    if (f->map > 1)
        *at++ = f->map == 2 ? 0x38 : 0x3a;
    return at;
}

static uint8_t *put_vex(const struct fields *f, uint8_t *at)
{
    unsigned last = (~f->vvvv & 15) << 3 | f->length << 2 | f->pp;
    if (f->map == 1 && !f->w && !(rxb_of(f) & 3) && !f->optional_rex) {
        *at++ = 0xc5;
        *at++ = (~rxb_of(f) & 4) << 5 | last;
        return at;
    }
    *at++ = 0xc4;
    *at++ = (~rxb_of(f) & 7) << 5 | f->map;
    *at++ = f->w << 7 | last;
    return at;
}

static uint8_t *put_evex(const struct fields *f, uint8_t *at)
{
    *at++ = 0x62;
    *at++ = (~rxb_of(f) & 7) << 5 | (~f->reg & 16) | f->map;
    *at++ = f->w << 7 | (~f->vvvv & 15) << 3 | 4 | f->pp;
    *at++ = f->z << 7 | f->length << 5 | f->b << 4 | (~f->vvvv & 16) >> 1 | f->aaa;
    return at;
}

static const struct {
    uint8_t *(*put)(const struct fields *, uint8_t *);
    ZydisInstructionEncoding encoding;
} schemes[] = {
    [LEGACY] = { put_legacy, ZYDIS_INSTRUCTION_ENCODING_LEGACY },
    [VEX] = { put_vex, ZYDIS_INSTRUCTION_ENCODING_VEX },
    [EVEX] = { put_evex, ZYDIS_INSTRUCTION_ENCODING_EVEX },
};

bool encode(const struct fields *fields, struct decoded *decoded)
{
    uint8_t *at = decoded->bytes;
    if (fields->address_prefix)
        *at++ = 0x67;
    at = schemes[fields->scheme].put(fields, at);
    *at++ = fields->opcode;
    *at++ = fields->mod << 6 | (fields->reg & 7) << 3 | (fields->rm & 7);
    if (has_sib(fields))
        *at++ = fields->scale << 6 | (fields->index & 7) << 3 | (fields->base & 7);
    memcpy(at, fields->tail, sizeof fields->tail);

    ZydisDecodedInstruction *insn = &decoded->insn;
    return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(decoder_for(fields->mode_nbits), NULL,
                                                      decoded->bytes, ZYDIS_MAX_INSTRUCTION_LENGTH,
                                                      insn)) &&
           insn->encoding == schemes[fields->scheme].encoding && insn->opcode == fields->opcode &&
           insn->opcode_map == fields->map;
}

void decode(unsigned mode_nbits, struct decoded *decoded)
{
    ZyanStatus status =
        ZydisDecoderDecodeFull(decoder_for(mode_nbits), decoded->bytes,
                               ZYDIS_MAX_INSTRUCTION_LENGTH, &decoded->insn, decoded->operands);
    g_assert(ZYAN_SUCCESS(status));
}
