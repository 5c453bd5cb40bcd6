/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* trrecord: runs a program in a Linux guest under Bochs, and writes its trace. */
#include <stdio.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/text.h"
#include "trrecord/bundle/bundle.h"
#include "trrecord/bundle/replay.h"
#include "trrecord/host/interrupt.h"
#include "trrecord/host/status.h"
#include "trrecord/host/streams.h"

static int record(struct rec_run *run)
{
    int status = rec_run_prepare(run);
    if (status == 0 && run->options->checks_clock)
        status = rec_run_rehearse(run);
    if (status)
        return status;
    if (run->options->window_options.simpoints_path)
        tr_say("warning: nothing shows that this is the run that SimPoint saw; record that one "
               "with --bundle, and this one with --replay");
    return run->options->bundle_path ? rec_bundle_record(run) : rec_run_execute(run);
}

static int start(struct rec_options *options)
{
    rec_streams_reserve();
    rec_interrupt_catch(options->timeout_seconds);
    struct rec_run run;
    rec_run_init(&run, options);
    int status = options->replay_path ? rec_replay(&run) : record(&run);
    rec_run_clear(&run);
    return status;
}

int main(int argc, char **argv)
{
    tr_memory_on_exhaustion(REC_STATUS_FAILED, tr_drafts_remove);
    g_set_prgname("trrecord");
    struct rec_options options;
    enum rec_parsed parsed = rec_options_parse(&options, argc, argv);
    int status = REC_STATUS_FAILED;
    if (parsed == REC_PARSED_RUN)
        status = start(&options);
    else if (parsed == REC_PARSED_ANSWERED && fflush(stdout) == 0)
        status = EXIT_SUCCESS;
    rec_options_clear(&options);
    return status;
}
