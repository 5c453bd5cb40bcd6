/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <llvm-c/Analysis.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/IRReader.h>
#include <llvm/Config/llvm-config.h>
#include <locale.h>
#include <stdio.h>

#include "common/io.h"
#include "common/text.h"
#include "trir.h"

#define EXIT_USAGE 2
#define SCOPE_NDIGITS 12

/* LLVM's messages go on to quote the input. */
static void say_first_line(const char *context, const char *message)
{
    tr_say("%s%.*s", context, (int)strcspn(message, "\n"), message);
}

static void die(const char *reason)
{
    say_first_line("LLVM gave up on the input: ", reason);
    exit(EXIT_FAILURE);
}

static bool has_ending(const char *path, const char *ending)
{
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot, ending) == 0;
}

static LLVMModuleRef parse(LLVMContextRef context, const char *path, const char *bytes,
                           size_t nbytes)
{
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes, nbytes, path);
    LLVMModuleRef module = NULL;
    char *message = NULL;
    if (LLVMParseIRInContext(context, buffer, &module, &message))
        say_first_line("not IR that LLVM " LLVM_VERSION_STRING " reads: ", message);
    LLVMDisposeMessage(message);
    return module;
}

static bool is_valid(LLVMModuleRef module, const char *path, const char *problem)
{
    char *message = NULL;
    bool valid = !LLVMVerifyModule(module, LLVMReturnStatusAction, &message);
    g_autofree char *context = g_strdup_printf("%s: %s: ", path, problem);
    if (!valid)
        say_first_line(context, message);
    LLVMDisposeMessage(message);
    return valid;
}

static bool can_mark(LLVMModuleRef module, const char *path)
{
    const char *target = LLVMGetTarget(module);
    if (*target && !g_regex_match_simple("^(x86_64|i[3-6]86)($|.*-(linux|unknown$))", target, 0, 0))
        tr_say("%s: its target is %s, not x86 Linux", path, target);
    else if (trir_module_is_marked(module))
        tr_say("%s: it is already marked; give trir the original", path);
    else
        return is_valid(module, path, "invalid IR");
    return false;
}

static bool save(LLVMModuleRef module, const char *path)
{
    g_autoptr(GError) error = NULL;
    if (has_ending(path, ".bc")) {
        LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(module);
        g_file_set_contents(path, LLVMGetBufferStart(buffer), (gssize)LLVMGetBufferSize(buffer),
                            &error);
        LLVMDisposeMemoryBuffer(buffer);
    } else {
        char *text = LLVMPrintModuleToString(module);
        g_file_set_contents(path, text, -1, &error);
        LLVMDisposeMessage(text);
    }
    if (error)
        tr_say("%s", error->message);
    return !error;
}

static bool convert(LLVMContextRef context, const char *in, const char *out)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *bytes = NULL;
    size_t nbytes = 0;
    if (!g_file_get_contents(in, &bytes, &nbytes, &error) || !nbytes) {
        tr_say("%s%s", error ? error->message : in, error ? "" : ": the file is empty");
        return false;
    }
    LLVMModuleRef module = parse(context, in, bytes, nbytes);
    if (!module || !can_mark(module, in))
        return false;
    g_autofree char *scope =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)bytes, nbytes);
    scope[SCOPE_NDIGITS] = '\0';
    trir_module_protect(module);
    trir_module_mark(module, scope);
    return is_valid(module, in, "it cannot be marked") && save(module, out);
}

static const char *find_misuse(char **inputs, const char *out)
{
    if (!inputs || inputs[1])
        return "give one input, as in trir IN -o OUT";
    if (!out)
        return "name the output with -o";
    if (!has_ending(out, ".ll") && !has_ending(out, ".bc"))
        return "the output's name must end in .ll or .bc";
    return tr_is_same_file(inputs[0], out) ? "the output would overwrite the input" : NULL;
}

int main(int argc, char **argv)
{
    g_set_prgname("trir");
    setlocale(LC_CTYPE, "");
    g_auto(GStrv) inputs = NULL;
    g_autofree char *out = NULL;
    gboolean version = false;
    const GOptionEntry entries[] = {
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &out, "Write this .ll or .bc file", "OUT" },
        { "version", 0, 0, G_OPTION_ARG_NONE, &version, "Show the version", NULL },
        { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &inputs, NULL, "IN -o OUT" },
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) options = g_option_context_new(NULL);
    g_option_context_set_summary(options, "Marks LLVM IR (.ll or .bc) for trfilter --report ir.");
    g_option_context_add_main_entries(options, entries, NULL);
    g_autoptr(GError) error = NULL;
    if (g_option_context_parse(options, &argc, &argv, &error) && version)
        return puts("trir " TR_VERSION " (LLVM " LLVM_VERSION_STRING ")") < 0;
    const char *misuse = error ? error->message : find_misuse(inputs, out);
    if (misuse) {
        tr_say("%s", misuse);
        return EXIT_USAGE;
    }
    LLVMInstallFatalErrorHandler(die);
    LLVMContextRef context = LLVMContextCreate(); /* owns the module */
    bool done = convert(context, inputs[0], out);
    LLVMContextDispose(context);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
