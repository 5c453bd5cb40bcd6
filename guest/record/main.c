/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* trrecord: runs a program in a Linux guest under Bochs, and writes its trace. */
#include <stdio.h>
#include <stdlib.h>

#include "bundle.h"
#include "common/memory.h"
#include "interrupt.h"
#include "replay.h"
#include "status.h"
#include "streams.h"

static int record(struct tr_run *run)
{
    int status = tr_run_prepare(run);
    if (status)
        return status;
    return run->options->bundle_path ? tr_bundle_record(run) : tr_run_execute(run);
}

static int start(struct tr_options *options)
{
    tr_streams_reserve();
    tr_interrupt_catch(options->timeout_seconds);
    struct tr_run run;
    tr_run_init(&run, options);
    int status = options->replay_path ? tr_replay(&run) : record(&run);
    tr_run_clear(&run);
    return status;
}

int main(int argc, char **argv)
{
    tr_memory_on_exhaustion(TR_STATUS_FAILED, tr_output_remove_unnamed);
    g_set_prgname("trrecord");
    struct tr_options options;
    enum tr_parsed parsed = tr_options_parse(&options, argc, argv);
    int status = TR_STATUS_FAILED;
    if (parsed == TR_PARSED_RUN)
        status = start(&options);
    else if (parsed == TR_PARSED_ANSWERED && fflush(stdout) == 0)
        status = EXIT_SUCCESS;
    tr_options_clear(&options);
    return status;
}
