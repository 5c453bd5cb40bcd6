/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A thread's work is done as it starts. With real threads, no run of the fuzzer would repeat. */
#include <glib.h>

GThread *g_thread_try_new(const gchar *name G_GNUC_UNUSED, GThreadFunc work, gpointer data,
                          GError **error G_GNUC_UNUSED)
{
    static GThread finished;
    work(data);
    return &finished;
}

gpointer g_thread_join(GThread *thread G_GNUC_UNUSED)
{
    return NULL;
}
