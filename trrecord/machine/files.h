/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Passes init's file requests to a file server. */
#ifndef TRRECORD_MACHINE_FILES_H
#define TRRECORD_MACHINE_FILES_H

#include "emulator.h"
#include "trrecord/fs/fs.h"

/* The reply's data is left in `scratch`. */
void rec_answer_files(struct rec_fs *fs, GString *scratch, const struct rec_request *request,
                      struct rec_reply *reply);

/*
 * Runs an emulation whose guest sees none of the host's files, but only the folders that every run
 * has. So a snapshot holds nothing of the host, and a bundle's kernel learns nothing as it boots.
 */
struct rec_finish rec_emulator_run_without_files(struct rec_emulation run);

#endif
