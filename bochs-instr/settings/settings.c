/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "settings.h"

#include <stddef.h>
#include <string.h>

#include "common/number.h"
#include "common/probe.h"
#include "common/range.h"

/* Each stores `value` in `field`, and returns NULL or what is wrong with it. */
typedef const char *setter(struct tb_settings *settings, void *field, const char *value);

static const char *set_text(struct tb_settings *settings G_GNUC_UNUSED, void *field,
                            const char *value)
{
    char **text = field;
    g_free(*text);
    *text = g_strdup(value);
    return NULL;
}

static const char *add_text(struct tb_settings *settings G_GNUC_UNUSED, void *field,
                            const char *value)
{
    g_ptr_array_add(*(GPtrArray **)field, g_strdup(value));
    return NULL;
}

static const char *add_range(struct tb_settings *settings, void *field, const char *value)
{
    struct tr_range range;
    const char *problem = tr_range_parse(value, &range);
    return problem ? problem : add_text(settings, field, value);
}

static const char *add_probe(struct tb_settings *settings G_GNUC_UNUSED, void *field,
                             const char *value)
{
    const char *problem = NULL;
    struct tr_probe *probe = tr_probe_parse(value, &problem);
    if (probe)
        g_ptr_array_add(*(GPtrArray **)field, probe);
    return problem;
}

static const char *set_count(struct tb_settings *settings G_GNUC_UNUSED, void *field,
                             const char *value)
{
    return tr_parse_count(value, field) ? NULL : "expected a whole number";
}

static const char *add_window(struct tb_settings *settings G_GNUC_UNUSED, void *field,
                              const char *value)
{
    g_auto(GStrv) parts = g_strsplit(value, ",", 0);
    struct tb_window window;
    if (g_strv_length(parts) != 2 || !tr_parse_count(parts[0], &window.first) ||
        !tr_parse_count(parts[1], &window.count) || !window.count)
        return "expected FIRST,COUNT, with a COUNT of at least 1";
    g_array_append_val(*(GArray **)field, window);
    return NULL;
}

static const char *set_fd(struct tb_settings *settings G_GNUC_UNUSED, void *field,
                          const char *value)
{
    uint64_t fd;
    if (!tr_parse_count(value, &fd) || fd > INT_MAX)
        return "expected a file descriptor";
    *(int *)field = (int)fd;
    return NULL;
}

static const char *set_flag(struct tb_settings *settings G_GNUC_UNUSED, void *field,
                            const char *value)
{
    *(bool *)field = g_str_equal(value, "1");
    return *(bool *)field || g_str_equal(value, "0") ? NULL : "expected 0 or 1";
}

static const char *set_cr3(struct tb_settings *settings, void *field, const char *value)
{
    if (g_ascii_strcasecmp(value, "auto") == 0)
        settings->cr3_choice = TB_CR3_AUTO;
    else if (g_ascii_strcasecmp(value, "all") == 0)
        settings->cr3_choice = TB_CR3_ALL;
    else if (tr_parse_address(value, field))
        settings->cr3_choice = TB_CR3_VALUE;
    else
        return "expected auto, all or a hexadecimal value";
    return NULL;
}

static const char *set_engine(struct tb_settings *settings G_GNUC_UNUSED, void *field,
                              const char *value)
{
    static const char *const names[] = { [TB_ENGINE_TRANSLATOR] = "translator",
                                         [TB_ENGINE_INTERPRETER] = "interpreter",
                                         [TB_ENGINE_EAGER] = "eager" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_ascii_strcasecmp(value, names[i]) == 0) {
            *(enum tb_engine *)field = i;
            return NULL;
        }
    }
    return "expected translator, interpreter or eager";
}

/* 0 for no such feature. */
static unsigned find_host_feature(const char *name)
{
    static const GDebugKey features[] = {
        { "avx512", TB_LACKS_AVX512 }, { "avx2", TB_LACKS_AVX2 },   { "fma", TB_LACKS_FMA },
        { "crypto", TB_LACKS_CRYPTO }, { "flags", TB_LACKS_FLAGS }, { "exec", TB_LACKS_EXEC }
    };
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++)
        if (g_ascii_strcasecmp(name, features[i].key) == 0)
            return features[i].value;
    return 0;
}

static const char *add_host_lacks(struct tb_settings *settings G_GNUC_UNUSED, void *field,
                                  const char *value)
{
    g_auto(GStrv) names = g_strsplit(value, ",", 0);
    for (char **name = names; *name; name++) {
        unsigned feature = find_host_feature(g_strstrip(*name));
        if (!feature)
            return "expected a list of avx512, avx2, fma, crypto, flags or exec";
        *(unsigned *)field |= feature;
    }
    return NULL;
}

#define FIELD(name) offsetof(struct tb_settings, name)
static const struct {
    const char *key;
    setter *set;
    size_t offset;
} keys[] = {
    { "trace", set_text, FIELD(trace_path) },
    { "cr3", set_cr3, FIELD(cr3) },
    { "elf", set_text, FIELD(elf_path) },
    { "range", add_range, FIELD(ranges) },
    { "max_instructions", set_count, FIELD(max_instructions) },
    { "window", add_window, FIELD(windows) },
    { "only_regions", set_flag, FIELD(only_regions) },
    { "mem", set_flag, FIELD(mem) },
    { "physical", set_flag, FIELD(physical) },
    { "kernel", set_flag, FIELD(kernel) },
    { "seed", set_count, FIELD(seed) },
    { "stress", set_count, FIELD(stress_seed) },
    { "engine", set_engine, FIELD(engine.engine) },
    { "host_lacks", add_host_lacks, FIELD(engine.host_lacks) },
    { "engine_report", set_text, FIELD(engine.report_path) },
    { "channel", set_fd, FIELD(socket_fd) },
    { "trace_fd", set_fd, FIELD(trace_fd) },
    { "snapshot", set_text, FIELD(snapshot_dir) },
    { "boot", set_text, FIELD(kernel_path) },
    { "initrd", set_text, FIELD(initrd_path) },
    { "kernel_options", set_text, FIELD(kernel_options) },
    { "children", set_flag, FIELD(children) },
    { "run_on", set_flag, FIELD(runs_on) },
    { "probe", add_probe, FIELD(probes) },
    { "fact", add_text, FIELD(metadata) },
};

void tb_settings_init(struct tb_settings *settings)
{
    *settings = (struct tb_settings){
        .ranges = g_ptr_array_new_with_free_func(g_free),
        .metadata = g_ptr_array_new_with_free_func(g_free),
        .probes = g_ptr_array_new_with_free_func((GDestroyNotify)tr_probe_free),
        .windows = g_array_new(FALSE, FALSE, sizeof(struct tb_window)),
        .max_instructions = UINT64_MAX,
        .socket_fd = -1,
        .trace_fd = -1,
    };
}

void tb_settings_clear(struct tb_settings *settings)
{
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        void **field = (void **)((char *)settings + keys[i].offset);
        if (keys[i].set == set_text)
            g_clear_pointer(field, g_free);
    }
    g_clear_pointer(&settings->ranges, g_ptr_array_unref);
    g_clear_pointer(&settings->windows, g_array_unref);
    g_clear_pointer(&settings->probes, g_ptr_array_unref);
    g_clear_pointer(&settings->metadata, g_ptr_array_unref);
}

char *tb_settings_set(struct tb_settings *settings, const char *assignment)
{
    /* Bochs splits its line at each comma, so the rest of that list comes with no key. */
    if (settings->engine.host_lacks && find_host_feature(assignment)) {
        settings->engine.host_lacks |= find_host_feature(assignment);
        return NULL;
    }
    g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
    if (g_strv_length(parts) != 2 || !*parts[1])
        return g_strdup_printf("\"%s\" is not of the form key=value", assignment);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (g_ascii_strcasecmp(parts[0], keys[i].key) != 0)
            continue;
        const char *problem = keys[i].set(settings, (char *)settings + keys[i].offset, parts[1]);
        return problem ? g_strdup_printf("%s: %s", assignment, problem) : NULL;
    }
    return g_strdup_printf(
        "unknown key \"%s\"; the keys are trace, cr3, elf, range, max_instructions, "
        "only_regions, mem, physical, kernel, seed and engine",
        parts[0]);
}

static const char *check_own_guest_ranges(const struct tb_settings *settings)
{
    for (unsigned i = 0; i < settings->ranges->len; i++) {
        struct tr_range range;
        tr_range_parse(settings->ranges->pdata[i], &range);
        if (range.kind == TR_RANGE_LIBRARY)
            return "range takes text, all or 0xLO-0xHI: only trrecord knows libraries by name";
        if (range.kind == TR_RANGE_TEXT && !settings->elf_path)
            return "range=text needs elf=FILE, the program";
    }
    return NULL;
}

char *tb_settings_check(const struct tb_settings *settings)
{
    if (settings->socket_fd >= 0)
        return settings->snapshot_dir ? NULL : g_strdup("trrecord named no snapshot");
    if (settings->physical && !settings->mem)
        return g_strdup("physical=1 needs mem=1");
    if (settings->probes->len)
        return g_strdup("probe= is only for trrecord, which knows where each file is mapped");
    bool wants_trace =
        settings->cr3_choice || settings->elf_path || settings->ranges->len || settings->kernel;
    if (!settings->trace_path)
        return wants_trace ? g_strdup("trace=FILE is missing") : NULL;
    if (g_regex_match_simple("(cr3|elf|range|seed|max_instructions|engine|kernel)=",
                             settings->trace_path, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return g_strdup_printf("trace=%s: a comma seems to be missing", settings->trace_path);
    bool is_kernel_alone = settings->kernel && settings->cr3_choice == TB_CR3_UNSET;
    if (settings->cr3_choice <= TB_CR3_AUTO && !settings->elf_path && !is_kernel_alone)
        return g_strdup("give elf=FILE for cr3=auto, or else cr3=all or cr3=VALUE");
    return g_strdup(check_own_guest_ranges(settings));
}
