; A failed thread goes on through the shuffle, and its subgroup votes.
; RUN: weft-opt %s --passes=defer_failure_checks | FileCheck %s

; CHECK-NOT: br i1
; CHECK: call i64 @weft.ballot
; CHECK: call i32 @weft.shuffle

define void @weft_kernel(ptr %arguments) {
  %a = call i32 @weft.local_id(i32 0)
  %bad = icmp eq i32 %a, 3
  br i1 %bad, label %fail, label %first
first:
  %b = call i32 @weft.shuffle(i32 %a, i32 1, i32 3)
  %worse = icmp eq i32 %b, 5
  br i1 %worse, label %fail, label %second
second:
  %third_bad = icmp eq i32 %b, 7
  br i1 %third_bad, label %fail, label %third
third:
  %c = call i32 @weft.shuffle(i32 %b, i32 2, i32 3)
  %fourth_bad = icmp eq i32 %c, 9
  br i1 %fourth_bad, label %fail, label %fourth
fourth:
  store i32 %c, ptr %arguments
  ret void
fail:
  store volatile i32 0, ptr %arguments
  call void @weft.thread_exit()
  unreachable
}

declare i32 @weft.local_id(i32)
declare i32 @weft.shuffle(i32, i32, i32)
declare void @weft.thread_exit()
