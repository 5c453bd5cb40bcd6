/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* trir: puts marks into LLVM IR, so that a trace tells how many IR instructions ran. */
#ifndef GUEST_TRIR_TRIR_H
#define GUEST_TRIR_TRIR_H

#include <glib.h>
#include <llvm-c/Core.h>
#include <stdbool.h>

bool tr_module_is_marked(LLVMModuleRef module);
/* `scope` is a word that tells this module's static functions from those of any other. */
void tr_module_mark(LLVMModuleRef module, const char *scope);

/* Withdraws every promise that would let an optimiser drop, merge or move a call of marked code. */
void tr_module_protect(LLVMModuleRef module);
/* Whether the function has a body that runs at every level of optimisation. */
bool tr_function_takes_marks(LLVMValueRef function);
bool tr_function_has(LLVMValueRef function, const char *attribute);
LLVMAttributeRef tr_attribute_new(LLVMContextRef context, const char *name);

/* As in a .ll file, or "other". */
const char *tr_opcode_name(LLVMOpcode opcode);

#define TR_EACH_FUNCTION(function, module)                                                         \
    for (LLVMValueRef function = LLVMGetFirstFunction(module); (function);                         \
         (function) = LLVMGetNextFunction(function))
#define TR_EACH_BLOCK(block, function)                                                             \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); (block);                      \
         (block) = LLVMGetNextBasicBlock(block))
#define TR_EACH_INSN(insn, block)                                                                  \
    for (LLVMValueRef insn = LLVMGetFirstInstruction(block); (insn);                               \
         (insn) = LLVMGetNextInstruction(insn))

#endif
