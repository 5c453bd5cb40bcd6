; SPDX-License-Identifier: LGPL-2.1-or-later
; Adds the numbers below 1,000 in 1 + 1000 * 6 + 2 = 6,003 IR instructions, and main has 3.
;
;     trir sum.ll -o marked.ll
;     clang -O2 marked.ll -o sum
;     trrecord ./sum
;     trfilter trace.gz --report ir

define i32 @sum(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = add i32 %total, %i
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  %error = sub i32 %more, 499500
  ret i32 %error
}

define i32 @main() {
entry:
  %error = call i32 @sum(i32 1000)
  %status = and i32 %error, 255
  ret i32 %status
}
