/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A plugin for QEMU that does the least to count instructions: one inline addition for each block.
 * Debian 12's qemu-user loads plugins but has no header for them, so this declares its part of
 * version 1 of their interface.
 */
#include <inttypes.h>
#include <stdio.h>

struct qemu_plugin_tb;
enum qemu_plugin_op { QEMU_PLUGIN_INLINE_ADD_U64 };

size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *block);
void qemu_plugin_register_vcpu_tb_exec_inline(struct qemu_plugin_tb *block, enum qemu_plugin_op op,
                                              void *sum, uint64_t amount);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id,
                                           void (*callback)(uint64_t, struct qemu_plugin_tb *));
void qemu_plugin_register_atexit_cb(uint64_t id, void (*callback)(uint64_t, void *), void *data);
int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv);

int qemu_plugin_version = 1;
static uint64_t ninsns;

static void on_translation(uint64_t id, struct qemu_plugin_tb *block)
{
    (void)id;
    qemu_plugin_register_vcpu_tb_exec_inline(block, QEMU_PLUGIN_INLINE_ADD_U64, &ninsns,
                                             qemu_plugin_tb_n_insns(block));
}

/* Some programs close standard error before they end. */
static void on_end(uint64_t id, void *data)
{
    (void)id, (void)data;
    FILE *file = fopen("qemu.count", "w");
    if (!file || fprintf(file, "%" PRIu64 "\n", ninsns) < 0 || fclose(file) != 0)
        perror("qemu.count");
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    (void)info, (void)argc, (void)argv;
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_atexit_cb(id, on_end, NULL);
    return 0;
}
