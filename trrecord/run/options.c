/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "options.h"

#include <getopt.h>

#include "common/text.h"
#include "known_options.h"

static const char *const replay_options[] = { "replay", "output",   "timeout",      "interpret",
                                              "range",  "children", "only-regions", "mem",
                                              "skip",   "limit",    "simpoints",    "interval",
                                              "warmup", "kernel",   "physical",     "probe",
                                              NULL };
/* None of these names a file on the host. */
static const char *const stored_options[] = { "range",    "children",   "only-regions",
                                              "mem",      "cpu",        "memory",
                                              "stack",    "seed",       "max-instructions",
                                              "tty",      "file-times", "kernel",
                                              "physical", "probe",      NULL };

static const char default_output[] = "trace.gz";

/* What getopt_long returns for the option. */
static int code_of(size_t index)
{
    return rec_known_options[index].letter ? rec_known_options[index].letter : 256 + (int)index;
}

static void describe_to_getopt(struct option *long_options, GString *letters)
{
    for (size_t i = 0; i < rec_nknown_options; i++) {
        const struct rec_known_option *known = &rec_known_options[i];
        long_options[i] = (struct option){ known->name, !!known->value_name, NULL, code_of(i) };
        if (known->letter)
            g_string_append_printf(letters, "%c%s", known->letter, known->value_name ? ":" : "");
    }
    /* Scripts may shorten --output so, though --output-dir starts the same. */
    long_options[rec_nknown_options] = (struct option){ "out", required_argument, NULL, 'o' };
}

static const struct rec_known_option *find_code(int code)
{
    for (size_t i = 0; i < rec_nknown_options; i++)
        if (code == code_of(i))
            return &rec_known_options[i];
    return NULL;
}

static enum rec_parsed take_option(struct rec_options *options,
                                   const struct rec_known_option *known)
{
    const char *problem = known->set(options, optarg);
    if (!problem || problem == rec_option_answered)
        return problem ? REC_PARSED_ANSWERED : REC_PARSED_RUN;
    tr_say("--%s '%s': %s", known->name, optarg, problem);
    return REC_PARSED_WRONG;
}

static enum rec_parsed say_unknown(const char *word, int code)
{
    tr_say("%s: %s; see trrecord --help", word, code == ':' ? "needs a value" : "no such option");
    return REC_PARSED_WRONG;
}

static void set_defaults(struct rec_options *options)
{
    *options =
        (struct rec_options){ .cpu = rec_cpu_default(),
                              .memory_nbytes = 2048 * REC_MIB,
                              .stack_nbytes = 8 * REC_MIB,
                              .variables = g_ptr_array_new(),
                              .writable_dirs = g_ptr_array_new(),
                              .output_path = default_output,
                              .ranges = g_ptr_array_new(),
                              .probes = g_ptr_array_new(),
                              .windows = g_array_new(false, false, sizeof(struct rec_window)) };
}

/* `other` is an option that was given and that no replay takes, or NULL. */
static enum rec_parsed check_replay(struct rec_options *options, const char *other)
{
    if (other)
        tr_say("--%s does not go with --replay, which can change only what is logged", other);
    else if (*options->command)
        tr_say("%s: --replay takes no program: the bundle names it", *options->command);
    else if (rec_windows_choose(&options->window_options, options->windows))
        return REC_PARSED_RUN;
    return REC_PARSED_WRONG;
}

static enum rec_parsed check_together(struct rec_options *options)
{
    if (!rec_windows_choose(&options->window_options, options->windows))
        return REC_PARSED_WRONG;
    if (options->no_trace && (options->max_instructions || options->windows->len))
        tr_say("--no-trace counts nothing, so it cannot stop at an instruction; use --timeout");
    else if (options->no_trace && options->bundle_path)
        tr_say("--bundle needs a trace; leave out --no-trace");
    else if (options->output_dir && options->output_path != default_output)
        tr_say("-o and --output-dir both name the trace; give one");
    else if (options->output_dir && options->no_trace)
        tr_say("--output-dir needs a trace; leave out --no-trace");
    else if (options->no_trace && options->probes->len)
        tr_say("--probe needs a trace; leave out --no-trace");
    else if (options->bundles_emulator && !options->bundle_path)
        tr_say("--bundle-emulator adds to a bundle; name one with --bundle FILE");
    else if (options->checks_clock &&
             (options->no_trace || options->max_instructions || options->windows->len))
        tr_say("--check-clock compares the totals of whole runs, so it goes with no --no-trace, "
               "--max-instructions, --skip, --limit or --simpoints");
    else if (options->checks_clock && options->bundle_path)
        tr_say("a bundle holds one run, and --check-clock makes two; record them apart");
    else if (!*options->command)
        tr_say("no program given; usage: trrecord [OPTIONS] [--] PROGRAM [ARG...]");
    else
        return REC_PARSED_RUN;
    return REC_PARSED_WRONG;
}

enum rec_parsed rec_options_parse(struct rec_options *options, int argc, char **argv)
{
    g_autofree struct option *long_options = g_new0(struct option, rec_nknown_options + 2);
    g_autoptr(GString) letters = g_string_new("+:"); /* stop at PROGRAM; print nothing */
    describe_to_getopt(long_options, letters);
    set_defaults(options);

    const char *not_for_replay = NULL;
    for (;;) {
        const char *word = argv[optind];
        int code = getopt_long(argc, argv, letters->str, long_options, NULL);
        if (code == -1)
            break;
        const struct rec_known_option *known = find_code(code);
        enum rec_parsed parsed = known ? take_option(options, known) : say_unknown(word, code);
        if (parsed != REC_PARSED_RUN)
            return parsed;
        if (known && !g_strv_contains(replay_options, known->name))
            not_for_replay = known->name;
    }
    options->command = argv + optind;
    return options->replay_path ? check_replay(options, not_for_replay) : check_together(options);
}

bool rec_options_restore(struct rec_options *options, const char *name, const char *value)
{
    /* "--cpu list" would print. */
    if (!g_strv_contains(stored_options, name) ||
        (g_str_equal(name, "cpu") && value && !rec_cpu_find(value)))
        return false;
    for (const struct rec_known_option *known = rec_known_options;
         known < rec_known_options + rec_nknown_options; known++)
        if (g_str_equal(known->name, name))
            return !value == !known->value_name && !known->set(options, value);
    return false;
}

void rec_options_clear(struct rec_options *options)
{
    g_ptr_array_unref(options->variables);
    g_ptr_array_unref(options->writable_dirs);
    g_ptr_array_unref(options->ranges);
    g_ptr_array_unref(options->probes);
    g_array_unref(options->windows);
}
