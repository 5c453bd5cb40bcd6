; SPDX-License-Identifier: LGPL-2.1-or-later
; A throw from the middle of a block, caught two frames up.

@_ZTIi = external constant i8*

declare i8* @__cxa_allocate_exception(i64)
declare void @__cxa_throw(i8*, i8*, i8*)
declare i8* @__cxa_begin_catch(i8*)
declare void @__cxa_end_catch()
declare i32 @__gxx_personality_v0(...)

; 2
define void @_Z4hurlv() {
  %1 = call i8* @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(i8* %1, i8* bitcast (i8** @_ZTIi to i8*), i8* null)
  ret void
}

; 1
define void @"odd $name {|} \22"() {
  call void @_Z4hurlv()
  ret void
}

; entry 1, caught 6
define i32 @main() personality i32 (...)* @__gxx_personality_v0 {
entry:
  invoke void @"odd $name {|} \22"() to label %missed unwind label %caught
missed:
  ret i32 1
caught:
  %status = phi i32 [ 0, %entry ]
  %pair = landingpad { i8*, i32 } catch i8* null
  %thrown = extractvalue { i8*, i32 } %pair, 0
  %object = call i8* @__cxa_begin_catch(i8* %thrown)
  call void @__cxa_end_catch()
  ret i32 %status
}
