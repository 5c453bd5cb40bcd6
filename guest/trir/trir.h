/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* trir: puts marks into LLVM IR, so that a trace tells how many IR instructions ran. */
#ifndef GUEST_TRIR_TRIR_H
#define GUEST_TRIR_TRIR_H

#include <glib.h>
#include <llvm-c/Core.h>
#include <stdbool.h>

bool trir_module_is_marked(LLVMModuleRef module);
/* `scope` is a word that tells this module's static functions from those of any other. */
void trir_module_mark(LLVMModuleRef module, const char *scope);

/* Withdraws every promise that would let an optimiser drop, merge or move a call of marked code. */
void trir_module_protect(LLVMModuleRef module);
/* Whether the function has a body that runs at every level of optimisation. */
bool trir_function_takes_marks(LLVMValueRef function);
bool trir_function_has(LLVMValueRef function, const char *attribute);
LLVMAttributeRef trir_attribute_new(LLVMContextRef context, const char *name);

/* As in a .ll file, or "other". */
const char *trir_opcode_name(LLVMOpcode opcode);

#define TRIR_EACH_FUNCTION(function, module)                                                       \
    for (LLVMValueRef function = LLVMGetFirstFunction(module); (function);                         \
         (function) = LLVMGetNextFunction(function))
#define TRIR_EACH_BLOCK(block, function)                                                           \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); (block);                      \
         (block) = LLVMGetNextBasicBlock(block))
#define TRIR_EACH_INSN(insn, block)                                                                \
    for (LLVMValueRef insn = LLVMGetFirstInstruction(block); (insn);                               \
         (insn) = LLVMGetNextInstruction(insn))

#endif
