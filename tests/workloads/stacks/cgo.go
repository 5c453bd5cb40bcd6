// SPDX-License-Identifier: LGPL-2.1-or-later

// Adds to goroutines.go calls of C, and calls back from it, on Go's threads and on one of C's.
package main

/*
#include <pthread.h>

void called(void);

__attribute__((noinline)) static void *c_side(void *unused)
{
	for (int i = 0; i < 3; i++) {
		__asm__ volatile(".rept 1000; nop; .endr");
		called();
	}
	return unused;
}

static void c_thread(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, c_side, NULL);
	pthread_join(thread, NULL);
}

static void c_call(void) { c_side(NULL); }
*/
import "C"
import "runtime"

//export called
//go:noinline
func called() {
	dive(300)
	runtime.Gosched()
	work()
}

//go:noinline
func foreigner() {
	C.c_call()
	work()
	C.c_thread()
	work()
	group.Done()
}

//go:noinline
func crosses() {
	group.Add(1)
	go foreigner()
	group.Wait()
}

func init() { extras = append(extras, crosses) }
