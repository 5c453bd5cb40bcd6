/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "trir.h"

/* Each version of LLVM knows only some of these. */
static const char *const promises[] = {
    "readnone",
    "readonly",
    "writeonly",
    "argmemonly",
    "inaccessiblememonly",
    "inaccessiblemem_or_argmemonly",
    "memory",
    "speculatable",
    "willreturn",
    "builtin",
    "allockind",
};

static unsigned kind_of(const char *attribute)
{
    return LLVMGetEnumAttributeKindForName(attribute, strlen(attribute));
}

LLVMAttributeRef trir_attribute_new(LLVMContextRef context, const char *name)
{
    return LLVMCreateEnumAttribute(context, kind_of(name), 0);
}

bool trir_function_has(LLVMValueRef function, const char *attribute)
{
    return LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, kind_of(attribute));
}

/* An available_externally body is a copy, which runs only where it is inlined. */
bool trir_function_takes_marks(LLVMValueRef function)
{
    return LLVMGetFirstBasicBlock(function) &&
           (LLVMGetLinkage(function) != LLVMAvailableExternallyLinkage ||
            trir_function_has(function, "alwaysinline"));
}

static void withdraw_promises(LLVMValueRef value,
                              void (*withdraw)(LLVMValueRef, LLVMAttributeIndex, unsigned))
{
    for (size_t i = 0; i < G_N_ELEMENTS(promises); i++)
        if (kind_of(promises[i]))
            withdraw(value, LLVMAttributeFunctionIndex, kind_of(promises[i]));
}

static bool may_call_marked_code(LLVMValueRef insn)
{
    return (LLVMIsACallInst(insn) || LLVMIsAInvokeInst(insn)) && !LLVMIsAIntrinsicInst(insn) &&
           !LLVMIsAInlineAsm(LLVMGetCalledValue(insn));
}

/* A declaration may be of a function in another marked module, even one named like strlen. */
static void protect_function(LLVMContextRef context, LLVMValueRef function)
{
    static const char no_builtins[] = "no-builtins";
    LLVMAttributeIndex index = LLVMAttributeFunctionIndex;
    withdraw_promises(function, LLVMRemoveEnumAttributeAtIndex);
    LLVMAddAttributeAtIndex(function, index, trir_attribute_new(context, "nobuiltin"));
    LLVMAddAttributeAtIndex(
        function, index,
        LLVMCreateStringAttribute(context, no_builtins, strlen(no_builtins), "", 0));
    if (LLVMGetFirstBasicBlock(function) && !trir_function_takes_marks(function))
        LLVMAddAttributeAtIndex(function, index, trir_attribute_new(context, "noinline"));
    TRIR_EACH_BLOCK(block, function)
    {
        TRIR_EACH_INSN(insn, block)
        {
            if (may_call_marked_code(insn))
                withdraw_promises(insn, LLVMRemoveCallSiteEnumAttribute);
        }
    }
}

void trir_module_protect(LLVMModuleRef module)
{
    TRIR_EACH_FUNCTION(function, module)
    {
        if (!LLVMGetIntrinsicID(function))
            protect_function(LLVMGetModuleContext(module), function);
    }
}
