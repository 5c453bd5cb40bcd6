/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lets a bochsrc that was written for another build of Bochs work as it is. */
#include "bochs.h"

#include <glib.h>
#include <utility>

#include "instrument.h"

static const char *const absent[] = {
    "display_library",
    "config_interface",
    "sound",
    "speaker",
    "sb16",
    "es1370",
    "ne2k",
    "e1000",
    "pcipnic",
    "pcidev",
    "usb_uhci",
    "usb_ohci",
    "usb_ehci",
    "usb_xhci",
    "usb_debug",
    "voodoo",
    "gameport",
    "busmouse",
    "gdbstub",
    "magic_break",
    "iodebug",
    "debug_symbols",
    nullptr,
};

static bool is_absent(const char *assignment)
{
    g_autofree char *name = g_strndup(assignment, strcspn(assignment, "="));
    return g_strv_contains(absent, name) && !g_str_equal(name, "speaker");
}

bool tb_hook_passes_over_line(const char *where, int *nparams, char *params[])
{
    if (g_str_equal(params[0], "plugin_ctrl")) {
        /* Moved to the end and not dropped, as Bochs frees them all. */
        for (int n = *nparams - 1; n > 0; n--)
            if (is_absent(params[n]))
                std::swap(params[n], params[--*nparams]);
        return *nparams == 1;
    }
    if (!g_strv_contains(absent, params[0]))
        return false;
    if (*nparams < 2 || !g_str_equal(params[1], "nogui"))
        fprintf(stderr, "trbochs: %s: passing over \"%s\", which this build lacks\n", where,
                params[0]);
    return true;
}

void tb_hook_find_firmware()
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", nullptr);
    if (!program)
        return;
    g_autofree char *dir = g_canonicalize_filename("../../lib/trfilter", program);
    g_setenv("BXSHARE", dir, FALSE);
}
