/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A block is cut after each call that might not return. Each segment gets one mark at its start,
 * which describes all its instructions. docs/llvm-ir.md gives the description's form.
 */
#include "trir.h"

/* How every mark's assembly starts, here and in trmark.h. One more digit gives its type. */
#define ANY_MARK ".byte 0x0f, 0x1f, 0x84, 0xe"
#define IR_MARK ANY_MARK "5"
#define MAX_OPCODES 128

struct marker {
    LLVMContextRef context;
    LLVMBuilderRef builder;
    const char *source, *scope;
    bool has_musttail;
    unsigned nunnamed_globals;
    char *function; /* escaped, as are the other names */
    bool is_static;
    unsigned nunnamed; /* values of the function so far, which a .ll file numbers */
};

static bool is_asm_with(LLVMValueRef insn, const char *text)
{
    if (!LLVMIsACallInst(insn) || !LLVMIsAInlineAsm(LLVMGetCalledValue(insn)))
        return false;
    char *printed = LLVMPrintValueToString(LLVMGetCalledValue(insn));
    bool found = strstr(printed, text);
    LLVMDisposeMessage(printed);
    return found;
}

bool trir_module_is_marked(LLVMModuleRef module)
{
    TRIR_EACH_FUNCTION(function, module)
    {
        TRIR_EACH_BLOCK(block, function)
        {
            TRIR_EACH_INSN(insn, block)
            {
                if (is_asm_with(insn, IR_MARK))
                    return true;
            }
        }
    }
    return false;
}

static const char *name_of(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

/* The escapes leave nothing that means anything to an assembler, and no blank. */
static char *escaped_name(LLVMValueRef value, unsigned *nunnamed)
{
    const char *name = name_of(value);
    return *name ? g_uri_escape_string(name, "/", FALSE) : g_strdup_printf("%u", (*nunnamed)++);
}

static bool says_musttail(char *printed)
{
    bool found = strstr(printed, " musttail call ");
    LLVMDisposeMessage(printed);
    return found;
}

/* LLVM 14's C API cannot tell musttail from tail, and reads the whole module to print one call. */
static bool is_musttail(const struct marker *marker, LLVMValueRef call)
{
    LLVMValueRef next = LLVMGetNextInstruction(call);
    if (LLVMIsABitCastInst(next))
        next = LLVMGetNextInstruction(next);
    return marker->has_musttail && LLVMIsTailCall(call) && LLVMIsAReturnInst(next) &&
           says_musttail(LLVMPrintValueToString(call));
}

/* Nothing may come between a musttail call or a deoptimization and its ret. */
static bool ends_segment(const struct marker *marker, LLVMValueRef insn)
{
    if (!LLVMIsACallInst(insn) || is_musttail(marker, insn))
        return false;
    LLVMValueRef callee = LLVMGetCalledValue(insn);
    return !LLVMIsAIntrinsicInst(insn) ||
           !(trir_function_has(callee, "willreturn") ||
             g_str_has_prefix(name_of(callee), "llvm.experimental.deoptimize"));
}

static bool leads_block(LLVMValueRef insn)
{
    return LLVMIsAPHINode(insn) || LLVMIsALandingPadInst(insn) || LLVMIsAAllocaInst(insn);
}

static void insert_mark(struct marker *marker, LLVMValueRef before, const char *description)
{
    g_autofree char *code = g_strdup_printf(".pushsection .rodata\n"
                                            ".Ltrir${:uid}: .asciz \"%s\"\n"
                                            ".popsection\n" IR_MARK "\n"
                                            ".long .Ltrir${:uid} - . - 4",
                                            description);
    char clobbers[] = "~{memory}";
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(marker->context), NULL, 0, false);
    LLVMValueRef mark = LLVMGetInlineAsm(type, code, strlen(code), clobbers, strlen(clobbers), true,
                                         false, LLVMInlineAsmDialectATT, false);
    LLVMPositionBuilderBefore(marker->builder, before);
    LLVMAddCallSiteAttribute(LLVMBuildCall2(marker->builder, type, mark, NULL, 0, ""),
                             LLVMAttributeFunctionIndex,
                             trir_attribute_new(marker->context, "nounwind"));
}

/* Appends the opcodes of the segment that starts at `insn`. Returns the next segment, or NULL. */
static LLVMValueRef describe_segment(struct marker *marker, LLVMValueRef insn, GString *description)
{
    unsigned counts[MAX_OPCODES] = { 0 };
    for (bool ended = false; insn && !ended; insn = LLVMGetNextInstruction(insn)) {
        if (!LLVMIsADbgInfoIntrinsic(insn) && !is_asm_with(insn, ANY_MARK))
            counts[MIN(LLVMGetInstructionOpcode(insn), MAX_OPCODES - 1)]++;
        marker->nunnamed +=
            !*name_of(insn) && LLVMGetTypeKind(LLVMTypeOf(insn)) != LLVMVoidTypeKind;
        ended = ends_segment(marker, insn);
    }
    for (unsigned opcode = 0; opcode < MAX_OPCODES; opcode++)
        if (counts[opcode])
            g_string_append_printf(description, " %s=%u", trir_opcode_name(opcode), counts[opcode]);
    return insn;
}

static void mark_block(struct marker *marker, LLVMBasicBlockRef block)
{
    g_autofree char *name = escaped_name(LLVMBasicBlockAsValue(block), &marker->nunnamed);
    g_autoptr(GString) description = g_string_new(NULL);
    char start = LLVMGetPreviousBasicBlock(block) ? 'b' : 'f';
    for (LLVMValueRef insn = LLVMGetFirstInstruction(block); insn; start = 'c') {
        LLVMValueRef place = insn;
        while (leads_block(place))
            place = LLVMGetNextInstruction(place);
        g_string_printf(description, "%c %s %s %s %s", start, marker->function, name,
                        marker->source, marker->is_static ? marker->scope : "-");
        insn = describe_segment(marker, insn, description);
        insert_mark(marker, place, description->str);
    }
}

static void mark_function(struct marker *marker, LLVMValueRef function)
{
    g_autofree char *name = escaped_name(function, &marker->nunnamed_globals);
    if (!trir_function_takes_marks(function))
        return;
    LLVMLinkage linkage = LLVMGetLinkage(function);
    marker->function = name;
    marker->is_static = linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
    marker->nunnamed = 0;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        marker->nunnamed += !*name_of(LLVMGetParam(function, i));
    TRIR_EACH_BLOCK(block, function)
    {
        mark_block(marker, block);
    }
}

void trir_module_mark(LLVMModuleRef module, const char *scope)
{
    size_t length;
    g_autofree char *base = g_path_get_basename(LLVMGetSourceFileName(module, &length));
    g_autofree char *source = g_uri_escape_string(base, NULL, FALSE);
    LLVMContextRef context = LLVMGetModuleContext(module);
    struct marker marker = { context, LLVMCreateBuilderInContext(context), source, .scope = scope };
    marker.has_musttail = says_musttail(LLVMPrintModuleToString(module));
    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global;
         global = LLVMGetNextGlobal(global))
        marker.nunnamed_globals += !*name_of(global);
    TRIR_EACH_FUNCTION(function, module)
    {
        mark_function(&marker, function);
    }
    LLVMDisposeBuilder(marker.builder);
}
