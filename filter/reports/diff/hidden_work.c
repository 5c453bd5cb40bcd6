/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Work that moved while the total does not show it: in REP instructions, and in the kernel. */
#include <math.h>
#include <stdlib.h>

#include "parts.h"

/* A change in REP iterations is large when it passes all three. */
#define MIN_REP_CHANGE 1000
#define MIN_REP_CHANGE_OF_OLD 0.1
#define MIN_REP_CHANGE_OF_TOTAL 0.01

/* And one in the kernel's work when it passes both. A rebuild alone moves a few page faults. */
#define MIN_KERNEL_CHANGE 250000
#define MIN_KERNEL_CHANGE_OF_SUM 0.02
/* The kernel's REPs move a byte an iteration, so this many weigh as one instruction. */
#define KERNEL_ITERATIONS_IN_INSN 16

static void warn_of_reps(const json_t *old, const json_t *new, GPtrArray *found)
{
    json_int_t before = tf_count_at(old, "rep_iterations");
    json_int_t after = tf_count_at(new, "rep_iterations");
    if (before < 0 || after < 0)
        return;
    double change = (double)llabs(after - before);
    if (change < MIN_REP_CHANGE || change < MIN_REP_CHANGE_OF_OLD * (double)before ||
        change < MIN_REP_CHANGE_OF_TOTAL * (double)tf_number_at(old, "total"))
        return;
    g_autofree char *from = tf_grouped(before), *to = tf_grouped(after);
    g_ptr_array_add(
        found,
        g_strdup_printf("REP iterations went from %s to %s: work that the total does not show",
                        from, to));
}

/* If the total moved the same way, it stands for a like share of the kernel's work. */
static double hidden_change(const double *totals, const double *kernel)
{
    double change = kernel[TF_NEW] - kernel[TF_OLD];
    double shown = kernel[TF_OLD] * (totals[TF_NEW] - totals[TF_OLD]) / MAX(totals[TF_OLD], 1);
    return fabs(change) - (change * shown > 0 ? fabs(shown) : 0);
}

static void warn_of_kernel(const struct tf_benchmark *sides, GPtrArray *found)
{
    double totals[TF_SIDES], kernel[TF_SIDES];
    for (int side = 0; side < TF_SIDES; side++) {
        totals[side] = (double)tf_count_at(sides[side].counts, "total");
        kernel[side] = (double)tf_count_at(sides[side].counts, "kernel_instructions");
        if (kernel[side] < 0 || tf_total_holds_kernel(sides[side].run))
            return;
    }
    double hidden = hidden_change(totals, kernel);
    if (hidden < MIN_KERNEL_CHANGE ||
        hidden < MIN_KERNEL_CHANGE_OF_SUM * (totals[TF_OLD] + kernel[TF_OLD]))
        return;
    g_autofree char *change =
        tf_diff_describe_change(tf_number_at(sides[TF_OLD].counts, "kernel_instructions"),
                                tf_number_at(sides[TF_NEW].counts, "kernel_instructions"));
    g_ptr_array_add(found, g_strdup_printf("the kernel's instructions went %s: work that the total "
                                           "does not show; --metric with-kernel counts it",
                                           change));
}

/* More page faults also clear more pages, but their instructions show that. */
static void warn_of_kernel_reps(const struct tf_benchmark *sides, GPtrArray *found)
{
    json_int_t ticks[TF_SIDES];
    double sums[TF_SIDES], weights[TF_SIDES];
    for (int side = 0; side < TF_SIDES; side++) {
        const json_t *counts = sides[side].counts;
        ticks[side] = tf_count_at(counts, "kernel_extra_ticks");
        if (ticks[side] < 0 || tf_total_holds_kernel(sides[side].run))
            return;
        sums[side] = (double)tf_number_at(counts, "total") +
                     (double)tf_number_at(counts, "kernel_instructions");
        weights[side] = (double)ticks[side] / KERNEL_ITERATIONS_IN_INSN;
    }
    double hidden = hidden_change(sums, weights);
    if (hidden < MIN_KERNEL_CHANGE || hidden < MIN_KERNEL_CHANGE_OF_SUM * sums[TF_OLD] ||
        hidden < fabs(sums[TF_NEW] - sums[TF_OLD]))
        return;
    g_autofree char *from = tf_grouped(ticks[TF_OLD]), *to = tf_grouped(ticks[TF_NEW]);
    g_ptr_array_add(found, g_strdup_printf("the kernel's REP iterations went from about %s to %s: "
                                           "copying that no count of instructions shows",
                                           from, to));
}

void tf_diff_warn_of_hidden_work(const struct tf_benchmark *sides, enum tf_metric metric,
                                 GPtrArray *found)
{
    warn_of_reps(sides[TF_OLD].counts, sides[TF_NEW].counts, found);
    warn_of_kernel_reps(sides, found);
    if (metric != TF_WITH_KERNEL)
        warn_of_kernel(sides, found);
}
