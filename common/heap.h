/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Memory and threads for code that must outlive a failed allocation, as a library must.
 *
 * No allocation returns NULL. Within tr_heap_run(), one that fails leaves by longjmp(), and what it
 * interrupted is never used again. The heap knows all that was allocated there, so nothing leaks.
 * Outside, these are plain malloc(), which in our programs does not fail: see memory.h.
 */
#ifndef COMMON_HEAP_H
#define COMMON_HEAP_H

#include <pthread.h>

#include "macros.h"

struct tr_heap;

enum tr_heap_state { TR_HEAP_SOUND, TR_HEAP_AT_LIMIT, TR_HEAP_REFUSED /* by the system */ };

/* Both are NULL on failure. A child shares its parent's limit, and must be freed first. */
struct tr_heap *tr_heap_new(uint64_t max_nbytes);
struct tr_heap *tr_heap_new_child(struct tr_heap *parent);
/* Waits for its tasks, releases its resources, and frees all its memory. */
void tr_heap_free(struct tr_heap *heap);
/* Once it has failed, a heap runs nothing more. */
enum tr_heap_state tr_heap_run(struct tr_heap *heap, void (*work)(void *data), void *data);

/* Memory stays with the heap that it first came from, if any. */
__attribute__((malloc, returns_nonnull)) void *tr_allocate(size_t nbytes, bool zeroed);
__attribute__((returns_nonnull)) void *tr_reallocate(void *memory, size_t nbytes);
void *tr_duplicate(const void *bytes, size_t nbytes);
void tr_free(void *memory);
/* Empty, but it can grow to `nbytes` without moving. Only its size counts towards the limit. */
void *tr_reserve(size_t nbytes);
/* Zeroed. However it is freed, `release` is called first, and must not allocate. */
void *tr_allocate_resource(size_t nbytes, void (*release)(void *memory));
/* Fails as an allocation does. */
_Noreturn void tr_heap_refuse(void);

#define TR_NEW(type, count) ((type *)tr_allocate(sizeof(type) * (count), false))
#define TR_NEW_ZEROED(type, count) ((type *)tr_allocate(sizeof(type) * (count), true))

static inline void tr_free_variable(void *variable)
{
    tr_free(*(void **)variable);
}

#define TR_AUTO_FREE __attribute__((cleanup(tr_free_variable)))

/* A thread that uses the caller's heap, and takes no signals. NULL if the system refuses one. */
struct tr_task *tr_task_start(void (*work)(void *data), void *data);
/* Frees the task. If an allocation has failed in it, this fails likewise. */
void tr_task_join(struct tr_task *task);

/* A failed allocation unlocks it, and whoever takes it next fails too. One at a time. */
void tr_heap_lock(pthread_mutex_t *mutex);
void tr_heap_unlock(pthread_mutex_t *mutex);

#endif
