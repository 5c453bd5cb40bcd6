/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Two processes whose addresses are so costly to code that the emulator's thread has to wait. */
#include <sys/wait.h>
#include <trmark.h>
#include <unistd.h>

static volatile unsigned char cells[1 << 16];

int main(void)
{
    unsigned random = fork();
    for (int round = 0; round < 4; round++) {
        TR_EVENT("round");
        TR_BEGIN("scatter");
        for (int i = 0; i < 150000; i++) {
            random = random * 1664525 + 1013904223;
            cells[random >> 16]++;
        }
        TR_END("scatter");
    }
    wait(NULL);
    return 0;
}
