; SPDX-License-Identifier: LGPL-2.1-or-later
; Linked with other.ll. Every way to leave a block early, and calls that -O2 would like to drop.
; The counts are of instructions that start.

@place = internal global [64 x i64] zeroinitializer, align 16

declare i32 @atexit(void ()*)
declare void @exit(i32)
declare i32 @_setjmp(i8*) returns_twice
declare void @longjmp(i8*, i32)
declare i8* @signal(i32, void (i32)*)
declare i32 @raise(i32)
declare i32 @pure(i32) readnone nounwind willreturn speculatable
declare i32 @abs(i32)
declare i32 @shared()
declare void @bare()

; 2 calls of 1
define internal i32 @twin() readnone nounwind willreturn {
  ret i32 0
}

; A copy for inlining, which counts only as other.ll's.
define available_externally i32 @copied() {
  ret i32 0
}

; 2
define internal void @farewell() {
  %1 = call i32 @twin()
  ret void
}

; 1
define internal void @handler(i32 %0) {
  call void @exit(i32 0)
  %2 = add i32 %0, 1
  ret void
}

; 1
define internal void @leap(i8* %buffer) {
  call void @longjmp(i8* %buffer, i32 1)
  ret void
}

; entry 3 + 2 * 2, first 1, second 11
define i32 @main() {
entry:
  %slot = alloca i32
  %buffer = bitcast [64 x i64]* @place to i8*
  %jumped = call i32 @_setjmp(i8* %buffer) returns_twice
  %is_first = icmp eq i32 %jumped, 0
  br i1 %is_first, label %first, label %second
first:
  call void @leap(i8* bitcast ([64 x i64]* @place to i8*))
  ret i32 1
second:
  %0 = call i32 @pure(i32 1) readnone nounwind willreturn
  %1 = call i32 @pure(i32 1) readnone nounwind willreturn
  %2 = call i32 @abs(i32 -1)
  %3 = call i32 @twin()
  %4 = call i32 @copied()
  %5 = call i32 @shared()
  call void @bare()
  %6 = add i32 %5, 1
  %7 = call i32 @atexit(void ()* @farewell)
  %8 = call i8* @signal(i32 10, void (i32)* @handler)
  %9 = call i32 @raise(i32 10)
  %10 = add i32 %9, 1
  ret i32 %10
}
