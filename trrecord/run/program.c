/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "program.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/text.h"
#include "trrecord/fs/root.h"
#include "trrecord/host/status.h"

/* The kernel's limits. */
#define HEAD_NBYTES 256
#define MAX_INTERPRETERS 5

char *rec_program_find(const char *name, const char *search_path)
{
    if (strchr(name, '/'))
        return g_strdup(name);
    g_auto(GStrv) dirs = g_strsplit(search_path, ":", -1);
    g_autofree char *not_executable = NULL;
    for (char **dir = dirs; *dir; dir++) {
        g_autofree char *path = g_build_filename(**dir ? *dir : ".", name, NULL);
        g_autofree char *on_host = rec_root_host_path(path);
        if (!g_file_test(on_host, G_FILE_TEST_IS_REGULAR))
            continue;
        if (access(on_host, X_OK) == 0)
            return g_steal_pointer(&path);
        if (!not_executable)
            not_executable = g_steal_pointer(&path);
    }
    return g_steal_pointer(&not_executable);
}

/* These return NULL, or the reason that a file cannot run, which the caller frees. */
static char *file_problem(const char *path, int depth);

static char *interpreter_problem(const char *interpreter, int depth)
{
    if (depth == MAX_INTERPRETERS)
        return g_strdup("too many interpreters");
    g_autofree char *problem = file_problem(interpreter, depth + 1);
    return problem ? g_strdup_printf("its interpreter %s: %s", interpreter, problem) : NULL;
}

static char *script_problem(char *line, int depth)
{
    line[strcspn(line, "\n")] = '\0';
    bool has_crlf = g_str_has_suffix(line, "\r");
    char *interpreter = line + strspn(line, " \t");
    interpreter[strcspn(interpreter, " \t")] = '\0';
    /* The CR does no harm after an option, as in "perl -w", but it spoils a program's name. */
    if (has_crlf && (strchr(interpreter, '\r') || g_str_has_suffix(interpreter, "/env")))
        return g_strdup("its #! line ends in CRLF; convert the file to Unix line endings");
    if (!*interpreter)
        return g_strdup("its #! line names no interpreter");
    return interpreter_problem(interpreter, depth);
}

static char *architecture_problem(unsigned machine)
{
    static const char *const names[] = {
        [EM_ARM] = "ARM",     [EM_AARCH64] = "AArch64", [EM_RISCV] = "RISC-V", [EM_MIPS] = "MIPS",
        [EM_PPC] = "PowerPC", [EM_PPC64] = "PowerPC",   [EM_S390] = "s390",    [EM_X86_64] = "x32",
    };
    const char *name = machine < G_N_ELEMENTS(names) ? names[machine] : NULL;
    return g_strdup_printf("built for another architecture (%s); the guest runs x86-64 and i386",
                           name ? name : "unknown");
}

static char *segments_problem(Elf *elf, int fd, size_t nsegments, int depth)
{
    off_t file_nbytes = lseek(fd, 0, SEEK_END);
    for (size_t i = 0; i < nsegments; i++) {
        GElf_Phdr segment;
        if (!gelf_getphdr(elf, i, &segment) ||
            (segment.p_type == PT_LOAD && segment.p_filesz &&
             segment.p_offset + segment.p_filesz > (uint64_t)file_nbytes))
            return g_strdup("an ELF file that is damaged or cut short");
        char loader[PATH_MAX] = "";
        if (segment.p_type != PT_INTERP ||
            pread(fd, loader, sizeof loader - 1, segment.p_offset) <= 0)
            continue;
        char *problem = interpreter_problem(loader, depth);
        if (problem)
            return problem;
    }
    return NULL;
}

static char *elf_problem(int fd, int depth)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    GElf_Ehdr header;
    char *problem;
    if (!gelf_getehdr(elf, &header))
        problem = g_strdup("an ELF file that is damaged or cut short");
    else if (header.e_machine != (gelf_getclass(elf) == ELFCLASS64 ? EM_X86_64 : EM_386))
        problem = architecture_problem(header.e_machine);
    else if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
        problem = g_strdup("an ELF file, but not a linked program");
    else
        problem = segments_problem(elf, fd, header.e_phnum, depth);
    elf_end(elf);
    return problem;
}

static char *content_problem(int fd, int depth)
{
    char head[HEAD_NBYTES + 1] = "";
    if (read(fd, head, HEAD_NBYTES) < 0)
        return g_strdup(g_strerror(errno));
    if (g_str_has_prefix(head, ELFMAG))
        return elf_problem(fd, depth);
    if (g_str_has_prefix(head, "#!"))
        return script_problem(head + 2, depth);
    if (g_str_has_prefix(head, "\xef\xbb\xbf#!"))
        return g_strdup("a byte order mark comes before its #! line; remove it");
    return g_strdup("neither an ELF program nor a script with a #! line");
}

static char *file_problem(const char *guest_path, int depth)
{
    g_autofree char *path = rec_root_host_path(guest_path);
    struct stat info;
    if (stat(path, &info) != 0)
        return g_strdup(g_strerror(errno));
    if (!S_ISREG(info.st_mode))
        return g_strdup(S_ISDIR(info.st_mode) ? "is a directory" : "not a regular file");
    if (access(path, X_OK) != 0)
        return g_strdup("not executable (permission denied)");
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return g_strdup_printf("cannot be read: %s", g_strerror(errno));
    char *problem = content_problem(fd, depth);
    close(fd);
    return problem;
}

int rec_program_check(const char *path)
{
    g_autofree char *problem = file_problem(path, 0);
    if (!problem)
        return 0;
    tr_say("%s: %s%s", path, problem, rec_root_folder_of("/") ? " (with --root)" : "");
    g_autofree char *on_host = rec_root_host_path(path);
    return access(on_host, F_OK) != 0 && errno == ENOENT ? REC_STATUS_NOT_FOUND
                                                         : REC_STATUS_CANNOT_RUN;
}
