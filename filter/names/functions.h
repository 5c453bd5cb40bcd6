/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The functions of a trace, and what each instruction tells about which one is running. */
#ifndef FILTER_NAMES_FUNCTIONS_H
#define FILTER_NAMES_FUNCTIONS_H

#include "names.h"

/* The function number that stands for all unlogged code. */
#define TF_UNLOGGED 0

/* One for each function of each file, however many processes load it and wherever they do. */
struct tf_function {
    uint32_t symbol;  /* TR_NONE in stripped code */
    uint32_t module;  /* as tf_first_module() gives it, or TR_NONE */
    uint64_t address; /* as objdump shows it */
    bool has_address; /* false for TF_UNLOGGED, and for tf_functions_of_module() */
    bool is_stub;
    char *name; /* use tf_function_name() */
};

/* The function that owns an instruction, as far as symbols tell. */
struct tf_owner {
    uint32_t function; /* TR_NONE in stripped code, except where a direct call lands */
    uint32_t module;   /* as in tf_function */
    bool is_start;     /* of that function */
    bool is_fragment;  /* a cold part, a bare label or stripped code: part of what jumps to it */
    uint32_t callee;   /* for a call or jump through the GOT, a stub that stands for it; else 0 */
};

struct tf_functions {
    const struct tr_tables *tables;
    struct tf_names *names;
    uint32_t *first_modules; /* by module: see tf_first_module() */
    struct tf_owner *owners; /* by instruction */
    GArray *list;            /* struct tf_function. A walk adds those of stripped code. */
    uint32_t limit;          /* above any function number that there will ever be */
    GHashTable *numbers;
    uint32_t *nameless; /* by instruction: the function that starts there, 0 until asked for */
};

/* Borrows both. */
struct tf_functions *tf_functions_new(const struct tr_tables *tables, struct tf_names *names);
void tf_functions_free(struct tf_functions *functions);

/* The function that starts at an instruction with no symbol. */
uint32_t tf_functions_starting_at(struct tf_functions *functions, uint32_t insn);
/* Stands for code with no symbol in that module, whose start was not seen. */
uint32_t tf_functions_of_module(struct tf_functions *functions, uint32_t module);
/* The stub that stands for a GOT slot. It has no instructions. */
uint32_t tf_functions_of_slot(struct tf_functions *functions, uint32_t symbol);

/* Such as "main", "libc.so.6+0x27240", "(libc.so.6)" or "(unlogged)". Lasts as `functions` does. */
const char *tf_function_name(struct tf_functions *functions, uint32_t function);

/* A file has a module for each load address; the first stands for all. TR_NONE gives TR_NONE. */
static inline uint32_t tf_first_module(const struct tf_functions *functions, uint32_t module)
{
    return module == TR_NONE ? TR_NONE : functions->first_modules[module];
}

/* The pointer lasts until a function is added. */
static inline const struct tf_function *tf_function_at(const struct tf_functions *functions,
                                                       uint32_t function)
{
    return &g_array_index(functions->list, struct tf_function, function);
}

#endif
