/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the user is told when a run ends, and the exit status. */
#ifndef TRRECORD_RUN_RESULT_H
#define TRRECORD_RUN_RESULT_H

#include "session.h"

/* For a run that an interrupt or a failure stopped before it had a trace. */
int tr_verdict_without_trace(const struct tr_finish *finish);
int tr_verdict(const struct tr_finish *finish, const struct tr_session *session);
/* Whether the program started, and its trace was written to the end. */
bool tr_finish_has_trace(const struct tr_finish *finish);

#endif
