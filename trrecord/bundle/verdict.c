/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "verdict.h"

#include <inttypes.h>

#include "common/text.h"
#include "trrecord/host/status.h"

static void say_if_other(const char *what, const char *then, const char *now)
{
    if (strcmp(then, now) != 0)
        tr_say("  %s differs: it was %.16s and is %.16s", what, then, now);
}

static void say_if_other_number(const char *what, uint64_t then, uint64_t now)
{
    if (then != now)
        tr_say("  %s differs: it was %" PRIu64 " and is %" PRIu64, what, then, now);
}

static void list_differences(const struct rec_fingerprint *then, const struct rec_fingerprint *now)
{
    if (then->execution != now->execution)
        tr_say("  the execution digest differs: it was %016" PRIx64 " and is %016" PRIx64,
               then->execution, now->execution);
    say_if_other_number("the number of instructions", then->ninstructions, now->ninstructions);
    say_if_other_number("the number of REP iterations", then->rep_iterations, now->rep_iterations);
    say_if_other("the trace's hash", then->sha256, now->sha256);
}

static void list_causes(const struct rec_manifest *manifest, const struct rec_run *run, int status)
{
    g_autofree char *hardware =
        rec_machine_hardware_hash(run->options->cpu, run->options->memory_nbytes);
    say_if_other("trrecord's release", manifest->release, TR_VERSION);
    say_if_other("the emulator's build", manifest->emulator, run->parts.bochs_id);
    say_if_other("the emulated hardware", manifest->hardware, hardware);
    if (run->journal->answers.first_unanswered)
        tr_say("  the bundle has no answer to: %s", run->journal->answers.first_unanswered);
    say_if_other_number("the exit status", manifest->status, status);
}

/* Its manifest has only the hash of a trace of format 1, and nothing writes those any more. */
static int judge_format_1(const struct rec_manifest *manifest, const struct rec_run *run,
                          int status, bool has_altered_members)
{
    tr_say("warning: cannot tell whether the run is the same: the bundle has only the hash of a "
           "trace in format 1, which this release does not write");
    list_causes(manifest, run, status);
    tr_say("  this run has %" PRIu64 " instructions; to compare with the first trace, use "
           "trfilter --diff",
           run->fingerprint.ninstructions);
    bool differs =
        manifest->status != status || has_altered_members || run->journal->answers.first_unanswered;
    return differs ? REC_STATUS_DIFFERS : 0;
}

int rec_verdict(const struct rec_manifest *manifest, const struct rec_run *run, int status,
                bool has_altered_members)
{
    const struct rec_fingerprint *then = &manifest->fingerprint, *now = &run->fingerprint;
    if (manifest->version == 1)
        return judge_format_1(manifest, run, status, has_altered_members);
    bool ran_alike = then->execution == now->execution &&
                     then->ninstructions == now->ninstructions &&
                     then->rep_iterations == now->rep_iterations && manifest->status == status;
    if (ran_alike && strcmp(then->sha256, now->sha256) == 0) {
        tr_say("the trace is identical to the bundle's (SHA-256 %s)", now->sha256);
        return 0;
    }
    /* The digest knows nothing of data, so it vouches only where the bytes have cause to differ. */
    bool is_other_build = strcmp(manifest->emulator, run->parts.bochs_id) != 0 ||
                          strcmp(manifest->release, TR_VERSION) != 0;
    bool is_same = ran_alike && is_other_build && !has_altered_members &&
                   !run->journal->answers.first_unanswered;
    if (is_same)
        tr_say("each thread ran the same instructions as in the bundle (execution %016" PRIx64
               "), but the trace has other bytes:",
               now->execution);
    else
        tr_say("the trace differs from the bundle's:");
    list_differences(then, now);
    list_causes(manifest, run, status);
    return is_same ? 0 : REC_STATUS_DIFFERS;
}
