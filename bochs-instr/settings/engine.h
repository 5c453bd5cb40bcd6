/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How the guest's code is executed. None of it shows in a trace. */
#ifndef BOCHS_INSTR_SETTINGS_ENGINE_H
#define BOCHS_INSTR_SETTINGS_ENGINE_H

enum tb_engine {
    TB_ENGINE_TRANSLATOR,
    TB_ENGINE_INTERPRETER,
    TB_ENGINE_EAGER /* the translator, which does not wait for code to grow hot */
};

/* What to treat as missing from the host, so that it tests the paths of a lesser one. */
enum {
    TB_LACKS_AVX512 = 1,
    TB_LACKS_AVX2 = 2,
    TB_LACKS_FMA = 4,
    TB_LACKS_CRYPTO = 8, /* AES, PCLMUL, SHA, GFNI and VAES */
    TB_LACKS_EXEC = 16,  /* executable memory */
    TB_LACKS_FLAGS = 32  /* the usual values of undefined flags, which then need more repairs */
};

struct tb_engine_settings {
    enum tb_engine engine;
    unsigned host_lacks;
    char *report_path; /* NULL, or a file to append counts to at the end */
};

#endif
