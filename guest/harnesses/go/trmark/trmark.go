// SPDX-License-Identifier: LGPL-2.1-or-later

// Package trmark has the marks for trrecord. They do nothing on real hardware.
package trmark

import "runtime"

// Push begins a region. A region is a thread's, so the goroutine keeps its thread until Pop.
func Push(name string) {
	runtime.LockOSThread()
	push(name)
}

// Pop ends the region that this goroutine pushed last.
func Pop() {
	pop()
	runtime.UnlockOSThread()
}

// Region runs work as a region, which a panic or runtime.Goexit ends too.
func Region(name string, work func()) {
	defer Pop()
	Push(name)
	work()
}
