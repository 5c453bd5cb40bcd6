// SPDX-License-Identifier: LGPL-2.1-or-later

package main

import (
	"time"

	"trmark"
)

func main() {
	text := "size/10 and more"
	for _, end := range []int{6, 7, 6} {
		trmark.Push(text[:end])
		trmark.Pop()
	}
	trmark.Region("sleeps", func() { time.Sleep(time.Millisecond) })
	trmark.Event(text[8:11])
	trmark.Value(text[:4], -5<<32)
	trmark.UnsignedValue("wide", 7<<32)
}
