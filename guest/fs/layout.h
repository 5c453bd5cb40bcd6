/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the file server and the guest's init agree on. */
#ifndef TR_FS_LAYOUT_H
#define TR_FS_LAYOUT_H

/*
 * The working directory's name in the guest, the same for every run. Each "@" above it shows the
 * matching parent of the host's directory, so that "../data" works.
 */
#define TR_GUEST_CWD "/@/@/@/@/@/@/@/@/@/@/@/@/@cwd"
#define TR_GUEST_STDIN "/@stdin"
#define TR_GUEST_HOST_NAME "trfilter"
#define TR_GUEST_ADDRESS "127.0.1.1"

#define TR_GUEST_START_TIME 1704067200 /* 2024-01-01 00:00:00 UTC */
#define TR_GUEST_FILE_TIME 1672531200  /* a year before it */

/*
 * The opcode of a request, with no body, by which init says that its kernel checks permissions
 * and that it passes notices on. The init in a bundle may not, and then every file stays root's, as
 * when the bundle was made.
 */
#define TR_FS_USE_OWNERS 0x10000

#define TR_FS_MAX_DATA_NBYTES (128 * 1024)
#define TR_FS_MAX_MESSAGE_NBYTES (TR_FS_MAX_DATA_NBYTES + 4096)

#endif
