// SPDX-License-Identifier: LGPL-2.1-or-later

//go:build amd64 || 386

package trmark

//go:noescape
func push(name string)

func pop()

// Event logs a string.
//
//go:noescape
func Event(text string)

// Value logs a number.
//
//go:noescape
func Value(name string, number int64)

// UnsignedValue logs a number that has no sign.
//
//go:noescape
func UnsignedValue(name string, number uint64)
