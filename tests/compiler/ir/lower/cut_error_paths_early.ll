; A path that can only abort is cut at its first call without a body. The store before that stays, and so does a call on a
; path that may return.
; RUN: weft-opt %s --passes=cut_error_paths_early | FileCheck %s

; CHECK: call void @note(ptr @text)
; CHECK: store i32 1
; CHECK-NEXT: call void @weft.fail(ptr {{.*}}, ptr null) [ "format"(ptr @text), "argument"(), "signed"(i32 %x), "end"() ]
; CHECK-NEXT: unreachable

@text = private constant [7 x i8] c"bad %d\00"

define void @weft_kernel(ptr %arguments) {
  %x = load i32, ptr %arguments
  call void @note(ptr @text)
  %is_bad = icmp slt i32 %x, 0
  br i1 %is_bad, label %bad, label %good
bad:
  store i32 1, ptr %arguments
  call void (ptr, ...) @warn(ptr @text, i32 %x)
  call void @give_up()
  br label %good
good:
  ret void
}

define internal void @give_up() {
  call void @abort()
  unreachable
}

declare void @note(ptr)
declare void @warn(ptr, ...)
declare void @abort()
