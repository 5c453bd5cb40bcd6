/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/io.h"

static const char quiet_log[] = "log: /dev/null\ninfo: action=ignore\nerror: action=ignore\n";

static int open_text(const char *text)
{
    int fd = memfd_create("trrecord", MFD_CLOEXEC);
    if (fd >= 0 && !tr_write_all(fd, text, strlen(text))) {
        close(fd);
        return -1;
    }
    return fd;
}

static int open_part(const struct rec_parts *parts, int part)
{
    return open(parts->paths[part], O_RDONLY | O_CLOEXEC);
}

static int open_bochsrc(const struct rec_machine *machine, bool debugging)
{
    g_autofree char *hardware = rec_machine_bochsrc(machine);
    g_autofree char *text = g_strconcat(debugging ? "log: -\n" : quiet_log, hardware, NULL);
    return open_text(text);
}

/* The terminal's signals reach trbochs through trrecord, which then knows why it stopped. */
static void prepare_child(void *parent)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGINT);
    sigaddset(&blocked, SIGHUP);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != *(pid_t *)parent)
        _exit(1);
}

static pid_t start(const char *bochs, const int *fds, int end, bool debugging, GError **error)
{
    int numbers[REC_FD_END];
    for (int i = REC_FD_SOCKET; i < end; i++) {
        numbers[i] = i;
        if (fds[i] < 0) {
            g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, g_strerror(errno));
            return -1;
        }
    }
    g_autofree char *bochsrc = g_strdup_printf(REC_FD_PATH, REC_FD_BOCHSRC);
    const char *args[] = { bochs, "-q", "-f", bochsrc, NULL };
    const char *variables[] = { "TZ=UTC", NULL };
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                        (debugging ? 0 : G_SPAWN_STDERR_TO_DEV_NULL);
    pid_t self = getpid(), child;
    if (!g_spawn_async_with_pipes_and_fds("/", args, variables, flags, prepare_child, &self, -1, -1,
                                          -1, fds + REC_FD_SOCKET, numbers + REC_FD_SOCKET,
                                          end - REC_FD_SOCKET, &child, NULL, NULL, NULL, error))
        return -1;
    return child;
}

pid_t rec_spawn_bochs(const struct rec_emulation *run, int socket_fd, GError **error)
{
    const struct rec_parts *parts = run->machine->parts;
    bool debugging = g_getenv("TRFILTER_DEBUG");
    int fds[REC_FD_END] = { [REC_FD_SOCKET] = socket_fd,
                            [REC_FD_BOCHSRC] = open_bochsrc(run->machine, debugging),
                            [REC_FD_MSRS] = open_text(rec_machine_msrs),
                            [REC_FD_BIOS] = open_part(parts, REC_PART_BIOS),
                            [REC_FD_VGABIOS] = open_part(parts, REC_PART_VGABIOS),
                            [REC_FD_BOOT_SECTOR] = open_part(parts, REC_PART_BOOT_SECTOR),
                            [REC_FD_KERNEL] = open_part(parts, REC_PART_KERNEL),
                            [REC_FD_INITRD] = open_part(parts, REC_PART_INITRD),
                            [REC_FD_SNAPSHOT] = run->snapshot_fd,
                            [REC_FD_TRACE] = run->trace_fd };
    int end = run->trace_fd < 0 ? REC_FD_TRACE : REC_FD_END;
    pid_t child = start(parts->bochs, fds, end, debugging, error);
    for (int i = REC_FD_BOCHSRC; i < REC_FD_SNAPSHOT; i++)
        if (fds[i] >= 0)
            close(fds[i]);
    return child;
}
