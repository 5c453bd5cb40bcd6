/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "known_options.h"

#include <stdio.h>

#include "common/number.h"
#include "common/probe.h"
#include "common/range.h"
#include "trrecord/host/tar.h"
#include "trrecord/machine/machine.h"

#define MAX_TIMEOUT_SECONDS 1e9

const char rec_option_answered[] = "";

static const char *set_output(struct rec_options *options, const char *value)
{
    options->output_path = value;
    if (g_str_equal(value, "-"))
        return "standard output is the program's; name a file";
    return *value ? NULL : "expected a file's name";
}

static const char *set_output_dir(struct rec_options *options, const char *value)
{
    options->output_dir = value;
    return *value ? NULL : "expected a folder's name";
}

static const char *set_bundle(struct rec_options *options, const char *value)
{
    options->bundle_path = value;
    return rec_tar_check_name(value);
}

static const char *set_bundle_emulator(struct rec_options *options, G_GNUC_UNUSED const char *value)
{
    options->bundles_emulator = true;
    return NULL;
}

static const char *set_replay(struct rec_options *options, const char *value)
{
    options->replay_path = value;
    return NULL;
}

static const char *add_range(struct rec_options *options, const char *value)
{
    struct tr_range range;
    g_ptr_array_add(options->ranges, (char *)value);
    return tr_range_parse(value, &range);
}

static const char *set_children(struct rec_options *options, G_GNUC_UNUSED const char *value)
{
    options->children = true;
    return NULL;
}

static const char *set_only_regions(struct rec_options *options, G_GNUC_UNUSED const char *value)
{
    options->only_regions = true;
    return NULL;
}

static const char *set_mem(struct rec_options *options, G_GNUC_UNUSED const char *value)
{
    options->mem = true;
    return NULL;
}

static const char *set_kernel(struct rec_options *options, G_GNUC_UNUSED const char *value)
{
    options->kernel = true;
    return NULL;
}

static const char *set_physical(struct rec_options *options, G_GNUC_UNUSED const char *value)
{
    options->mem = options->physical = true;
    return NULL;
}

static const char *add_probe(struct rec_options *options, const char *value)
{
    const char *problem;
    tr_probe_free(tr_probe_parse(value, &problem));
    if (!g_ptr_array_find_with_equal_func(options->probes, value, g_str_equal, NULL))
        g_ptr_array_add(options->probes, (char *)value);
    return problem;
}

static const char *set_no_trace(struct rec_options *options, G_GNUC_UNUSED const char *value)
{
    options->no_trace = true;
    return NULL;
}

static const char *set_check_clock(struct rec_options *options, G_GNUC_UNUSED const char *value)
{
    options->checks_clock = true;
    return NULL;
}

static const char *set_interpret(struct rec_options *options, G_GNUC_UNUSED const char *value)
{
    options->interprets = true;
    return NULL;
}

static const char *set_cpu(struct rec_options *options, const char *value)
{
    if (g_ascii_strcasecmp(value, "list") == 0 || g_ascii_strcasecmp(value, "help") == 0) {
        rec_cpu_print_list();
        return rec_option_answered;
    }
    options->cpu = rec_cpu_find(value);
    return options->cpu ? NULL : "no such model; --cpu list names them";
}

static const char *set_memory(struct rec_options *options, const char *value)
{
    uint64_t nbytes;
    if (!tr_parse_size(value, &nbytes) || nbytes < 128 * REC_MIB || nbytes > 65536 * REC_MIB)
        return "expected a size from 128M to 64G";
    uint64_t nblocks = (nbytes + REC_MEMORY_BLOCK_NBYTES - 1) / REC_MEMORY_BLOCK_NBYTES;
    options->memory_nbytes = nblocks * REC_MEMORY_BLOCK_NBYTES;
    return NULL;
}

static const char *set_stack(struct rec_options *options, const char *value)
{
    if (g_ascii_strcasecmp(value, "unlimited") == 0)
        options->stack_nbytes = UINT64_MAX;
    else if (!tr_parse_size(value, &options->stack_nbytes) || options->stack_nbytes < REC_MIB / 16)
        return "expected a size of 64K or more, such as 256M, or unlimited";
    return NULL;
}

static const char *add_variable(struct rec_options *options, const char *value)
{
    g_ptr_array_add(options->variables, (char *)value);
    return *value && *value != '=' ? NULL : "expected NAME or NAME=VALUE";
}

static const char *add_writable(struct rec_options *options, const char *value)
{
    g_ptr_array_add(options->writable_dirs, (char *)value);
    return g_file_test(value, G_FILE_TEST_IS_DIR) ? NULL : "no such directory";
}

static const char *set_root(struct rec_options *options, const char *value)
{
    options->root_path = value;
    return NULL;
}

static const char *set_file_times(struct rec_options *options, G_GNUC_UNUSED const char *value)
{
    options->file_times = true;
    return NULL;
}

static const char *set_tty(struct rec_options *options, G_GNUC_UNUSED const char *value)
{
    options->tty = true;
    return NULL;
}

static const char *set_seed(struct rec_options *options, const char *value)
{
    return tr_parse_count(value, &options->seed) ? NULL : "expected a whole number below 2^64";
}

static double seconds_in(const char *unit)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {
        { "", 1 }, { "s", 1 }, { "ms", 1e-3 }, { "m", 60 }, { "min", 60 }, { "h", 3600 }
    };
    g_autofree char *name = g_strstrip(g_ascii_strdown(unit, -1));
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_str_equal(name, units[i].name))
            return units[i].seconds;
    return 0;
}

static const char *set_timeout(struct rec_options *options, const char *value)
{
    char *unit;
    double number = g_ascii_strtod(value, &unit), seconds = number * seconds_in(unit);
    options->timeout_seconds = MIN(seconds, MAX_TIMEOUT_SECONDS);
    return seconds > 0 ? NULL : "expected a time above zero, such as 30, 0.5 or 10m";
}

static const char *parse_count(const char *value, uint64_t *count)
{
    return tr_parse_count(value, count) ? NULL : "expected a count, such as 1000000, 1e9 or 100M";
}

static const char *parse_positive(const char *value, uint64_t *count)
{
    bool valid = tr_parse_count(value, count) && *count;
    return valid ? NULL : "expected a count above zero, such as 1000000, 1e9 or 100M";
}

static const char *set_max_instructions(struct rec_options *options, const char *value)
{
    return parse_positive(value, &options->max_instructions);
}

static const char *set_skip(struct rec_options *options, const char *value)
{
    return parse_count(value, &options->window_options.skip);
}

static const char *set_limit(struct rec_options *options, const char *value)
{
    return parse_positive(value, &options->window_options.limit);
}

static const char *set_interval(struct rec_options *options, const char *value)
{
    return parse_positive(value, &options->window_options.interval);
}

static const char *set_warmup(struct rec_options *options, const char *value)
{
    return parse_count(value, &options->window_options.warmup);
}

static const char *set_simpoints(struct rec_options *options, const char *value)
{
    options->window_options.simpoints_path = value;
    return NULL;
}

static const char *print_version(G_GNUC_UNUSED struct rec_options *options,
                                 G_GNUC_UNUSED const char *value)
{
    puts("trrecord " TR_VERSION);
    return rec_option_answered;
}

static const char *print_help(struct rec_options *options, const char *value);

const struct rec_known_option rec_known_options[] = {
    { 'o', "output", "FILE", "the trace (default: trace.gz)", set_output },
    { 0, "output-dir", "DIR", "put it in DIR, named after the command", set_output_dir },
    { 0, "range", "WHAT", "log text (default), all, a library or 0xLO-0xHI", add_range },
    { 0, "children", NULL, "also log the processes that it starts", set_children },
    { 0, "kernel", NULL, "also log the kernel's work for the program", set_kernel },
    { 0, "only-regions", NULL, "log nothing outside the marked regions", set_only_regions },
    { 0, "mem", NULL, "also log the addresses of data", set_mem },
    { 0, "physical", NULL, "as --mem, with physical addresses as well", set_physical },
    { 0, "probe", "PLACE[=REGS]", "log registers at a function, FILE:LINE or address", add_probe },
    { 0, "skip", "N", "log nothing of the first N instructions", set_skip },
    { 0, "limit", "N", "log N instructions, then stop with status 0", set_limit },
    { 0, "simpoints", "FILE", "log the intervals that SimPoint chose, then stop", set_simpoints },
    { 0, "interval", "N", "the length of those intervals", set_interval },
    { 0, "warmup", "N", "also log N instructions before each of them", set_warmup },
    { 0, "check-clock", NULL, "run it twice, to learn if time decides the count", set_check_clock },
    { 0, "no-trace", NULL, "only run the program, to time the emulator alone", set_no_trace },
    { 0, "interpret", NULL, "translate no code: slower, with the same trace", set_interpret },
    { 0, "cpu", "MODEL", "the processor (default: tigerlake); see --cpu list", set_cpu },
    { 0, "memory", "SIZE", "the guest's memory (default: 2G)", set_memory },
    { 0, "stack", "SIZE", "the stack limit (default: 8M)", set_stack },
    { 0, "env", "NAME[=VALUE]", "set a variable, or pass on the host's", add_variable },
    { 0, "writable", "DIR", "changes under DIR reach the host too", add_writable },
    { 0, "root", "PATH", "the guest's system: a folder, tar file or image", set_root },
    { 0, "file-times", NULL, "show the program the times of the host's files", set_file_times },
    { 0, "tty", NULL, "make output and error a terminal; changes counts", set_tty },
    { 0, "seed", "N", "seed all of the guest's randomness (default: 0)", set_seed },
    { 0, "timeout", "SECONDS", "stop after this much of the host's time", set_timeout },
    { 0, "max-instructions", "N", "stop after this many instructions", set_max_instructions },
    { 0, "bundle", "FILE", "also save all that the run depended on, as a tar", set_bundle },
    { 0, "bundle-emulator", NULL, "put the portable build in the bundle too", set_bundle_emulator },
    { 0, "replay", "FILE", "run a bundle again, and compare the runs", set_replay },
    { 'h', "help", NULL, "show this help", print_help },
    { 0, "version", NULL, "show the version", print_version },
};
const size_t rec_nknown_options = G_N_ELEMENTS(rec_known_options);

static const char *print_help(G_GNUC_UNUSED struct rec_options *options,
                              G_GNUC_UNUSED const char *value)
{
    puts("Usage: trrecord [OPTIONS] [--] PROGRAM [ARG...]\n"
         "       trrecord [-o FILE] [OPTIONS THAT CHOOSE WHAT TO LOG] --replay FILE\n"
         "Runs PROGRAM in a Linux guest under Bochs, and writes a trace for trfilter.\n");
    for (const struct rec_known_option *known = rec_known_options;
         known < rec_known_options + rec_nknown_options; known++) {
        g_autofree char *usage = g_strjoin(" ", known->name, known->value_name, NULL);
        if (known->letter)
            printf("  -%c, --%-19s %s\n", known->letter, usage, known->summary);
        else
            printf("      --%-19s %s\n", usage, known->summary);
    }
    puts("\n--range, --probe, --env and --writable may be repeated.\n"
         "Exit status: the program's, or 128 + the signal that ended it or the run;\n"
         "124 at a limit; 125 when trrecord fails; 126 or 127 when PROGRAM cannot be run\n"
         "or found. A replay gives 1 if the run is found to differ, and 0 if it is not.");
    return rec_option_answered;
}
