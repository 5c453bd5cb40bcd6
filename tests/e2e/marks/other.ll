; SPDX-License-Identifier: LGPL-2.1-or-later
; See exits.ll.

; 1 call of 2
define internal i32 @twin() {
  %1 = add i32 1, 2
  ret i32 %1
}

; 2 calls of 2
define i32 @pure(i32 %n) readnone nounwind willreturn speculatable {
  %1 = mul i32 %n, %n
  ret i32 %1
}

; 1
define i32 @abs(i32 %n) {
  ret i32 1
}

; 1
define i32 @copied() {
  ret i32 0
}

; 2
define weak_odr i32 @shared() {
  %1 = musttail call i32 @twin()
  ret i32 %1
}

; 1
define void @bare() naked noinline {
  call void asm sideeffect "ret", ""()
  unreachable
}
