/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "launch.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sched.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/io.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "events.h"
#include "hypercall.h"
#include "input_wait.h"
#include "system.h"

/* Shared with the child, which cannot make hypercalls. */
static struct {
    const char *failed_step; /* NULL for execve itself */
    int error;
    int root_fd; /* of the host's files */
    bool is_waiting;
    sem_t has_job;
    const struct init_guest_job *job;
} * shared;

static long check(long result, const char *what)
{
    if (result >= 0)
        return result;
    shared->failed_step = what;
    shared->error = errno;
    _exit(127);
}

static void make_root(void)
{
    static const char *const own_dirs[] = { "/proc", "/sys", "/dev", NULL };
    check(chdir(INIT_HOST_MOUNT), "enter the host's files");
    for (const char *const *dir = own_dirs; *dir; dir++)
        check(mount(*dir, *dir + 1, NULL, MS_BIND | MS_REC, NULL), "mount /proc, /sys and /dev");
    /* After a bare chroot, the kernel would refuse the program a user namespace. */
    check(mount(".", "/", NULL, MS_MOVE, NULL), "move the root");
    shared->root_fd = check(open(".", O_PATH | O_CLOEXEC), "hold the root");
}

static void enter_root(void)
{
    check(fchdir(shared->root_fd), "enter the host's files");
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

static void become_ordinary(void)
{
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
    set_limit(RLIMIT_STACK, job->header.stack_nbytes, RLIM_INFINITY);
    execve(job->path, job->args, job->variables);
    shared->error = errno;
    _exit(127);
}

/* Descriptors are shared until execve, so init keeps those that the child opens for it. */
static bool fork_is_child(void)
{
    pid_t pid = TR_GUEST_PID;
    struct clone_args how = {
        .flags = CLONE_FILES, .exit_signal = SIGCHLD, .set_tid = (uintptr_t)&pid, .set_tid_size = 1
    };
    return init_must(syscall(SYS_clone3, &how, sizeof how), "start a process") == 0;
}

static _Noreturn void await_job(void)
{
    make_root();
    enter_root();
    check(init_input_wait_watch_self(), "watch standard input");
    become_ordinary();
    shared->is_waiting = true;
    check(sem_wait(&shared->has_job), "wait for the job");
    become_program(shared->job);
}

void init_launch_prepare(void)
{
    shared = init_shared_memory(sizeof *shared);
    init_must(sem_init(&shared->has_job, 1, 0), "make a semaphore");
    if (fork_is_child())
        await_job();
    while (!shared->is_waiting && !init_launch_error())
        if (!init_events_handle(false))
            usleep(1000);
}

/* A file needs no watching, but a process can never shed its seccomp filter. */
static void launch_unwatched(const struct init_guest_job *job)
{
    init_input_wait_drop();
    kill(TR_GUEST_PID, SIGKILL);
    init_must(waitpid(TR_GUEST_PID, NULL, 0), "end a process");
    if (!fork_is_child())
        return;
    enter_root();
    open_input_file(job->header.input_offset);
    become_ordinary();
    become_program(job);
}

void init_launch(const struct init_guest_job *job)
{
    shared->job = job;
    if (job->header.input_offset == TR_INPUT_IS_PIPE)
        init_must(sem_post(&shared->has_job), "start the program");
    else
        launch_unwatched(job);
    init_hypercall(TR_OP_TARGET, TR_GUEST_PID, init_request, 0);
}

int init_launch_error(void)
{
    errno = shared->error;
    if (shared->failed_step)
        init_abort(shared->failed_step);
    return shared->error;
}
