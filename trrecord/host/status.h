/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* trrecord's exit statuses, other than the program's own. They are those of timeout(1). */
#ifndef TRRECORD_HOST_STATUS_H
#define TRRECORD_HOST_STATUS_H

enum {
    TR_STATUS_DIFFERS = 1, /* of a replay, as with cmp(1) */
    TR_STATUS_LIMIT = 124,
    TR_STATUS_FAILED = 125,
    TR_STATUS_CANNOT_RUN = 126,
    TR_STATUS_NOT_FOUND = 127,
    TR_STATUS_SIGNAL = 128 /* plus the signal */
};

#endif
