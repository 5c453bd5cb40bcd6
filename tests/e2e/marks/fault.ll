; SPDX-License-Identifier: LGPL-2.1-or-later
; A fault whose handler never returns.

declare i8* @signal(i32, void (i32)*)
declare void @_exit(i32)

; 1
define void @handler(i32 %number) {
  call void @_exit(i32 0)
  unreachable
}

; 1, and 3 for the whole stretch that faults
define i32 @main() {
  %1 = call i8* @signal(i32 11, void (i32)* @handler)
  store volatile i32 0, i32* inttoptr (i64 8 to i32*)
  %2 = add i32 1, 1
  call void @_exit(i32 %2)
  ret i32 3
}
