/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "streams.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "interrupt.h"
#include "progress.h"

void rec_streams_reserve(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
}

/* After a failed call. Whoever shares the stream may have made it non-blocking. */
static bool should_retry(int fd, short events)
{
    if (errno != EAGAIN)
        return errno == EINTR;
    poll(&(struct pollfd){ .fd = fd, .events = events }, 1, -1);
    return true;
}

static bool must_stop(void)
{
    errno = EINTR;
    return rec_interrupted();
}

ssize_t rec_streams_read(char *block, size_t nbytes)
{
    rec_progress_erase();
    size_t done = 0;
    while (done < nbytes) {
        if (must_stop())
            return -1;
        ssize_t got = read(STDIN_FILENO, block + done, nbytes - done);
        /* nohup leaves an input that is open for writing only. */
        if (got == 0 || (got < 0 && errno == EBADF))
            break;
        if (got > 0)
            done += got;
        else if (!should_retry(STDIN_FILENO, POLLIN))
            return -1;
    }
    return done;
}

bool rec_streams_write(int fd, const char *bytes, size_t nbytes)
{
    rec_progress_make_way(fd, bytes, nbytes);
    for (size_t done = 0; done < nbytes;) {
        if (must_stop())
            return false;
        ssize_t put = write(fd, bytes + done, nbytes - done);
        if (put >= 0)
            done += put;
        else if (!should_retry(fd, POLLOUT))
            return false;
    }
    return true;
}
