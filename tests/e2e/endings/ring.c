/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies a little input through io_uring, in the way that its argument names, within a second. */
#include <linux/io_uring.h>
#include <poll.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static char bytes[64];

static void *map(int ring, off_t offset)
{
    return mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, offset);
}

static struct io_uring_sqe make_request(int ring, const char *how)
{
    struct io_uring_sqe request = {
        .opcode = IORING_OP_READ, .addr = (uintptr_t)bytes, .len = sizeof bytes, .off = -1
    };
    int other[2];
    if (strcmp(how, "poll") == 0)
        return (struct io_uring_sqe){ .opcode = IORING_OP_POLL_ADD, .poll_events = POLLIN };
    if (strcmp(how, "other") == 0 && pipe(other) == 0 && write(other[1], "other\n", 6) > 0)
        request.fd = other[0];
    if (strcmp(how, "registered") == 0) {
        syscall(SYS_io_uring_register, ring, IORING_REGISTER_FILES, (int[]){ -1, 0 }, 2);
        request.flags = IOSQE_FIXED_FILE;
        request.fd = 1;
    }
    return request;
}

int main(int argc, char **argv)
{
    const char *how = argv[argc - 1];
    int enters = strcmp(how, "unannounced") != 0;
    struct io_uring_params layout = { .flags = !enters || strcmp(how, "sqpoll") == 0
                                                   ? IORING_SETUP_SQPOLL
                                                   : 0 };
    int ring = syscall(SYS_io_uring_setup, 4, &layout);
    char *queues = map(ring, IORING_OFF_SQ_RING);
    *(struct io_uring_sqe *)map(ring, IORING_OFF_SQES) = make_request(ring, how);
    __atomic_store_n((unsigned *)(queues + layout.sq_off.tail), 1, __ATOMIC_RELEASE);

    time_t start = time(NULL);
    if (enters)
        syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS | IORING_ENTER_SQ_WAKEUP,
                NULL, 0);
    else
        poll(&(struct pollfd){ .fd = ring, .events = POLLIN }, 1, -1);
    int nbytes = ((struct io_uring_cqe *)(queues + layout.cq_off.cqes))->res;
    if (strcmp(how, "poll") == 0)
        nbytes = read(STDIN_FILENO, bytes, sizeof bytes);
    return (enters && time(NULL) - start > 1) || write(STDOUT_FILENO, bytes, nbytes) <= 0;
}
