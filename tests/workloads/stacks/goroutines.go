// SPDX-License-Identifier: LGPL-2.1-or-later

// Each way in which Go switches or moves a stack. It prints "STACK COUNT" for the calls of burn,
// with the callers that Go's own unwinder saw.
package main

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

var (
	lock   sync.Mutex
	counts = map[string]int{}
	sink   int
	group  sync.WaitGroup
	extras []func()
)

// Without a branch, each call costs the same.
//
//go:noinline
//go:nosplit
func burn() { sink++ }

//go:noinline
func work() {
	callers := make([]uintptr, 4096)
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers)])
	stack := "burn"
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		name := strings.TrimPrefix(frame.Function, "main.")
		if !strings.ContainsAny(name, "._") && !strings.HasPrefix(stack, name+";") {
			stack = name + ";" + stack
		}
	}
	lock.Lock()
	counts[stack]++
	lock.Unlock()
	burn()
}

//go:noinline
func producer(out chan int) {
	for i := 0; i < 50; i++ {
		work()
		out <- i
	}
	close(out)
}

//go:noinline
func channels() {
	numbers := make(chan int)
	go producer(numbers)
	for range numbers {
		work()
	}
}

//go:noinline
func dive(depth int) {
	var ballast [32]int
	if depth == 0 {
		work()
		return
	}
	ballast[depth%32] = depth
	dive(depth - 1)
	sink += ballast[sink%32]
}

// The collector moves its stack to a smaller one while it waits.
//
//go:noinline
func shrunk(start chan int) {
	dive(200)
	<-start
	work()
	dive(100)
	group.Done()
}

//go:noinline
func idler(start chan int) {
	<-start
	work()
	group.Done()
}

//go:noinline
func moves() {
	for round := 0; round < 2; round++ {
		start := make(chan int)
		for i := 0; i < 10; i++ {
			group.Add(2)
			go shrunk(start)
			go idler(start)
		}
		dive(1000)
		for i := 0; i < 3; i++ {
			runtime.GC()
			work()
		}
		close(start)
		group.Wait()
	}
}

// It makes no call while it waits, so only a signal can take the processor from it.
//
//go:noinline
func spinner(turn *int32, mine int32) {
	for i := 0; i < 2; i++ {
		for atomic.LoadInt32(turn) != mine {
		}
		work()
		atomic.StoreInt32(turn, 1-mine)
	}
	group.Done()
}

//go:noinline
func preempts() {
	var turn int32
	group.Add(2)
	go spinner(&turn, 0)
	go spinner(&turn, 1)
	group.Wait()
	work()
}

//go:noinline
func rescuer() {
	recover()
	work()
}

//go:noinline
func faulter(pointer *int) {
	work()
	sink = *pointer
}

//go:noinline
func survivor() {
	defer rescuer()
	faulter(nil)
}

//go:noinline
func quitter() {
	defer group.Done()
	runtime.LockOSThread()
	time.Sleep(time.Millisecond)
	work()
	runtime.Goexit()
}

//go:noinline
func unwinds() {
	for i := 0; i < 3; i++ {
		survivor()
		group.Add(1)
		go quitter()
		group.Wait()
		work()
	}
}

func main() {
	channels()
	moves()
	preempts()
	unwinds()
	for _, extra := range extras {
		extra()
	}
	work()
	for stack, count := range counts {
		fmt.Println(stack, count)
	}
}
