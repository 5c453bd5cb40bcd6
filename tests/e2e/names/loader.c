/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* loader HOW FILE: runs code from FILE by some way that leaves it no lasting path or address. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define PAGE_NBYTES 4096

/* On a page of its own. It executes 2,002 instructions. */
void wanderer(void);
__asm__(".pushsection .text\n"
        ".balign 4096\n"
        ".type wanderer, @function\n"
        "wanderer: mov $1000, %ecx\n"
        "1: dec %ecx\n"
        "jnz 1b\n"
        "ret\n"
        ".size wanderer, . - wanderer\n"
        ".balign 4096\n"
        ".popsection");

static int fill(int fd, const char *path)
{
    sendfile(fd, open(path, O_RDONLY), NULL, 1 << 24);
    return fd;
}

static void call_plugin(int fd)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    ((void (*)(void))dlsym(dlopen(path, RTLD_NOW), "entry"))();
}

static int unlinked(const char *path)
{
    int fd = open(path, O_RDWR | O_CREAT, 0700);
    unlink(path);
    return fd;
}

static void call_moved(void)
{
    void *to = mmap(NULL, PAGE_NBYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ((void (*)(void))mremap(wanderer, PAGE_NBYTES, PAGE_NBYTES, MREMAP_MAYMOVE | MREMAP_FIXED,
                            to))();
}

/* As programs do that put their code in huge pages. */
static void call_replaced(void)
{
    void *copy = mmap(NULL, PAGE_NBYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(copy, wanderer, PAGE_NBYTES);
    mremap(copy, PAGE_NBYTES, PAGE_NBYTES, MREMAP_MAYMOVE | MREMAP_FIXED, wanderer);
    wanderer();
}

int main(int argc __attribute__((unused)), char **argv)
{
    if (strcmp(argv[1], "plugins") == 0) {
        call_plugin(fill(memfd_create("plugin", 0), argv[2]));
        call_plugin(fill(memfd_create("plugin", 0), argv[3]));
        call_plugin(fill(unlinked("/dev/shm/shared.so"), argv[2]));
        call_plugin(fill(unlinked("/tmp/gone.so"), argv[2]));
    } else if (strcmp(argv[1], "exec") == 0) {
        fexecve(fill(memfd_create("program", 0), argv[0]), (char *[]){ "again", "move", NULL },
                environ);
    } else if (strcmp(argv[1], "move") == 0) {
        call_moved();
    } else {
        call_replaced();
    }
    return 0;
}
