/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Linked into what runs under ThreadSanitizer. GLib makes its locks from futexes, which
 * the sanitizer does not see, so the linker sends each use through here.
 */
#include <glib.h>
#include <sanitizer/tsan_interface.h>

const char *__tsan_default_options(void);
__typeof__(g_mutex_lock) __real_g_mutex_lock, __wrap_g_mutex_lock;
__typeof__(g_mutex_unlock) __real_g_mutex_unlock, __wrap_g_mutex_unlock;
__typeof__(g_cond_wait) __real_g_cond_wait, __wrap_g_cond_wait;

/* trrecord passes no environment on. */
const char *__tsan_default_options(void)
{
    return "halt_on_error=1 atexit_sleep_ms=0";
}

void __wrap_g_mutex_lock(GMutex *mutex)
{
    __real_g_mutex_lock(mutex);
    __tsan_acquire(mutex);
}

void __wrap_g_mutex_unlock(GMutex *mutex)
{
    __tsan_release(mutex);
    __real_g_mutex_unlock(mutex);
}

void __wrap_g_cond_wait(GCond *cond, GMutex *mutex)
{
    __tsan_release(mutex);
    __real_g_cond_wait(cond, mutex);
    __tsan_acquire(mutex);
}
