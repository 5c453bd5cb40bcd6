/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Hash tables take their seeds from this. With GLib's own, no run of the fuzzer would repeat. */
#include <glib.h>

guint32 g_random_int(void)
{
    return 0x9e3779b9;
}
