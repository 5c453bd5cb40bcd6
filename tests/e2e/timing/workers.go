// SPDX-License-Identifier: LGPL-2.1-or-later
// Goroutines that switch stacks, grow them and make garbage. Prints the order in which they ended.
package main

import (
	"runtime"
	"time"
)

type tree struct{ left, right *tree }

func grow(depth int) *tree {
	if depth == 0 {
		return nil
	}
	return &tree{grow(depth - 1), grow(depth - 1)}
}

func main() {
	const nworkers = 8
	ended := make(chan int)
	for n := 0; n < nworkers; n++ {
		go func(n int) {
			for pass := 0; pass < 4; pass++ {
				grow(10)
				time.Sleep(time.Duration(n) * time.Microsecond)
			}
			ended <- n
		}(n)
	}
	// This one outlasts its time slice, and only a signal takes the processor from it.
	go func() {
		for n := 0; n < 10_000_000; n++ {
		}
	}()
	for n := 0; n < nworkers; n++ {
		println(<-ended, time.Now().Nanosecond())
	}
	runtime.GC()
}
