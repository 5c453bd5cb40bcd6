/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "launch.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sched.h>
#include <sched.h>
#include <signal.h>
#include <sys/io.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "hypercall.h"
#include "input_wait.h"
#include "system.h"

/* Shared with the child, which cannot make hypercalls. */
static struct {
    const char *what; /* NULL for execve itself */
    int error;
} * failure;

void init_launch_prepare(void)
{
    failure = mmap(NULL, sizeof *failure, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (failure == MAP_FAILED)
        init_abort("share memory");
}

static long check(long result, const char *what)
{
    if (result >= 0)
        return result;
    failure->what = what;
    failure->error = errno;
    _exit(127);
}

static void enter_host_files(void)
{
    static const char *const own_dirs[] = { "/proc", "/sys", "/dev", NULL };
    check(chdir(INIT_HOST_MOUNT), "enter the host's files");
    for (const char *const *dir = own_dirs; *dir; dir++)
        check(mount(*dir, *dir + 1, NULL, MS_BIND | MS_REC, NULL), "mount /proc, /sys and /dev");
    /* After a bare chroot, the kernel would refuse the program a user namespace. */
    check(mount(".", "/", NULL, MS_MOVE, NULL), "move the root");
    check(chroot("."), "change the root");
    check(chdir(TR_GUEST_CWD), "enter the working directory");
}

static void open_input_file(int64_t offset)
{
    int fd = check(open(TR_GUEST_STDIN, O_RDONLY), "open standard input");
    check(lseek(fd, offset, SEEK_SET), "seek in standard input");
    dup2(fd, STDIN_FILENO);
    close(fd);
}

static void set_limit(int resource, rlim_t soft, rlim_t hard)
{
    check(setrlimit(resource, &(struct rlimit){ soft, hard }), "set the limits");
}

static void become_ordinary(uint64_t stack_nbytes)
{
    set_limit(RLIMIT_STACK, stack_nbytes, RLIM_INFINITY);
    set_limit(RLIMIT_NOFILE, 1024, 65536);
    set_limit(RLIMIT_CORE, 0, 0);
    check(setsid(), "start a session");
    check(ioperm(TR_HYPERCALL_PORT, 1, 0), "give up the channel");
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static _Noreturn void become_program(const struct init_guest_job *job)
{
    enter_host_files();
    if (job->header.input_offset == TR_INPUT_IS_PIPE)
        check(init_input_wait_watch_self(), "watch standard input");
    else
        open_input_file(job->header.input_offset);
    become_ordinary(job->header.stack_nbytes);
    execve(job->path, job->args, job->variables);
    failure->error = errno;
    _exit(127);
}

void init_launch(const struct init_guest_job *job)
{
    /* Descriptors are shared until execve, so init keeps those that the child opens for it. */
    pid_t pid = TR_GUEST_PID;
    struct clone_args how = {
        .flags = CLONE_FILES, .exit_signal = SIGCHLD, .set_tid = (uintptr_t)&pid, .set_tid_size = 1
    };
    if (init_must(syscall(SYS_clone3, &how, sizeof how), "start a process") == 0)
        become_program(job);
    init_hypercall(TR_OP_TARGET, pid, init_request, 0);
}

int init_launch_error(void)
{
    errno = failure->error;
    if (failure->what)
        init_abort(failure->what);
    return failure->error;
}
