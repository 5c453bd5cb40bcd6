// SPDX-License-Identifier: LGPL-2.1-or-later
// For probes. Both functions outgrow the goroutine's stack.
package main

var sink int

//go:noinline
func deep(n, a, b int) int {
	if n == 0 {
		return a + b
	}
	return deep(n-1, a+1, b) + 1
}

// A large frame has a longer check.
//
//go:noinline
func wide(a, b, c, d, e, f int) int {
	var frame [40000]int
	frame[a] = b + c + d + e
	return frame[f]
}

func main() {
	sink = deep(1000, 5, 7) + wide(1, 2, 3, 4, 5, 6)
}
