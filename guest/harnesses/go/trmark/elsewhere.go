// SPDX-License-Identifier: LGPL-2.1-or-later

//go:build !amd64 && !386

package trmark

func push(string)                  {}
func pop()                         {}
func Event(string)                 {}
func Value(string, int64)          {}
func UnsignedValue(string, uint64) {}
