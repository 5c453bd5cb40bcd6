/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the user is told when a run ends, and the exit status. */
#ifndef TRRECORD_RUN_RESULT_H
#define TRRECORD_RUN_RESULT_H

#include "session.h"

/* For a run that an interrupt or a failure stopped before it had a trace. */
int rec_result_without_trace(const struct rec_finish *finish);
int rec_result(const struct rec_finish *finish, const struct rec_session *session);
/* Whether the program started, and its trace was written to the end. */
bool rec_finish_has_trace(const struct rec_finish *finish);
/* Returns 0 if the real run may follow, and then sets a "key=value" for its trace. */
int rec_result_of_rehearsal(const struct rec_finish *finish, const struct rec_session *session,
                            char **metadata);

#endif
