/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The summary, for the reports that build on it. */
#ifndef FILTER_REPORTS_COUNTS_SUMMARY_H
#define FILTER_REPORTS_COUNTS_SUMMARY_H

#include "filter/print/cell.h"
#include "filter/profile/profile.h"

/* The metadata about the guest that a summary copies as text. */
#define TF_GUEST_KEYS "cpu", "memory", "stack", "seed", "tty", "bochs", "kernel"
#define TF_ORIGIN_KEYS "release", "emulator", "root"

/* A new object. Every trace gives the same keys, in the same order. NULL on failure. */
json_t *tf_summary_new(const tf_profile *profile, GError **error);
/* As text or Markdown. A brief one leaves out the machine and the inputs. */
void tf_summary_print(const json_t *summary, const struct tf_output *output);
/* Each prints one line of the text, unless the list is empty. The first quotes words for a shell.
 */
void tf_summary_print_words(FILE *file, const char *name, const json_t *words);
void tf_summary_print_selection(FILE *file, const json_t *summary);

/* `rows` is an array of one or more summaries. */
void tf_summary_rows_write(const json_t *rows, const struct tf_output *output);
/* One row for each trace on the command line. */
bool tf_report_summaries(const struct tf_options *options, const struct tf_output *output,
                         GError **error);
/* Of all the selected causes, with only the system calls among its calls. */
struct tf_kernel_work tf_kernel_work_total(const tf_profile *profile);

#endif
