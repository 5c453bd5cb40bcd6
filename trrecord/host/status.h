/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* trrecord's exit statuses, other than the program's own. They are those of timeout(1). */
#ifndef TRRECORD_HOST_STATUS_H
#define TRRECORD_HOST_STATUS_H

enum {
    REC_STATUS_DIFFERS = 1, /* of a replay, as with cmp(1) */
    REC_STATUS_LIMIT = 124,
    REC_STATUS_FAILED = 125,
    REC_STATUS_CANNOT_RUN = 126,
    REC_STATUS_NOT_FOUND = 127,
    REC_STATUS_SIGNAL = 128 /* plus the signal */
};

#endif
