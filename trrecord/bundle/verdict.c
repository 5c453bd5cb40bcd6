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

static void list_differences(const struct rec_execution *then, const struct rec_execution *now)
{
    if (then->digest != now->digest)
        tr_say("  the execution digest differs: it was %016" PRIx64 " and is %016" PRIx64,
               then->digest, now->digest);
    say_if_other_number("the number of instructions", then->ninstructions, now->ninstructions);
    say_if_other_number("the number of REP iterations", then->rep_iterations, now->rep_iterations);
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
    const struct rec_answers *answers = &run->journal->answers;
    g_autofree char *misplaced = rec_answers_first_misplaced(answers);
    bool agrees = manifest->status == status && !has_altered_members &&
                  !answers->first_unanswered && !misplaced;
    if (agrees) {
        tr_say("the bundle's files, the order in which the run asked for them, and its exit status "
               "agree");
    } else {
        tr_say("the run differs from the bundle's:");
        if (misplaced)
            tr_say("  it did not ask in its turn for:%s", misplaced);
        list_causes(manifest, run, status);
    }
    tr_say("the trace's bytes were not compared: the bundle has only the hash of one in format 1, "
           "which this release does not write");
    tr_say("this run has %" PRIu64 " instructions; to compare with the first trace, use "
           "trfilter --diff",
           run->fingerprint.all.ninstructions);
    return agrees ? 0 : REC_STATUS_DIFFERS;
}

static void say_same(const struct rec_logging *logging, uint64_t digest)
{
    tr_say("each thread%s ran the same instructions as in the bundle (execution %016" PRIx64 ")%s",
           logging->adds_children ? " of the first process" : "", digest,
           logging->adds_children ? "; it did not record the children"
           : logging->differs     ? ""
                                  : ", but the trace has other bytes:");
}

int rec_verdict(const struct rec_manifest *manifest, const struct rec_logging *logging,
                const struct rec_run *run, int status, bool has_altered_members)
{
    if (manifest->version == 1)
        return judge_format_1(manifest, run, status, has_altered_members);
    const struct rec_fingerprint *print = &run->fingerprint;
    const struct rec_execution *then = &manifest->fingerprint.all,
                               *now = logging->adds_children ? &print->first_process : &print->all;
    bool ran_alike = memcmp(then, now, sizeof *now) == 0 && manifest->status == status;
    if (ran_alike && strcmp(manifest->fingerprint.sha256, print->sha256) == 0) {
        tr_say("the trace is identical to the bundle's (SHA-256 %s)", print->sha256);
        return 0;
    }
    /* The digest knows nothing of data, so it vouches only where the bytes have cause to differ. */
    bool has_cause = logging->differs || strcmp(manifest->emulator, run->parts.bochs_id) != 0 ||
                     strcmp(manifest->release, TR_VERSION) != 0;
    bool is_same =
        ran_alike && has_cause && !has_altered_members && !run->journal->answers.first_unanswered;
    if (is_same)
        say_same(logging, now->digest);
    else
        tr_say("the trace differs from the bundle's:");
    list_differences(then, now);
    if (!logging->differs)
        say_if_other("the trace's hash", manifest->fingerprint.sha256, print->sha256);
    if (!is_same || !logging->differs)
        list_causes(manifest, run, status);
    return is_same ? 0 : REC_STATUS_DIFFERS;
}
