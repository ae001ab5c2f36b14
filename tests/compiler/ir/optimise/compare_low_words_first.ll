; Each link of a chain compares low words, and its case starts by comparing the high ones.
; RUN: weft-opt %s --passes=compare_low_words_first | FileCheck %s

; CHECK-NOT: icmp eq ptr
; CHECK-COUNT-8: icmp eq i32
; CHECK-NOT: icmp eq ptr

@weft.address.0.a = external constant i8
@weft.address.0.b = external constant i8
@weft.address.0.c = external constant i8
@weft.address.0.d = external constant i8
declare void @weft.no_callee(ptr)
declare void @run(i32)

define void @weft_kernel(ptr %arguments) {
  %selector = load ptr, ptr %arguments
  %is_a = icmp eq ptr %selector, @weft.address.0.a
  br i1 %is_a, label %a, label %not_a
a:
  call void @run(i32 0)
  ret void
not_a:
  %is_b = icmp eq ptr %selector, @weft.address.0.b
  br i1 %is_b, label %b, label %not_b
b:
  call void @run(i32 1)
  ret void
not_b:
  %is_c = icmp eq ptr %selector, @weft.address.0.c
  br i1 %is_c, label %c, label %not_c
c:
  call void @run(i32 2)
  ret void
not_c:
  %is_d = icmp eq ptr %selector, @weft.address.0.d
  br i1 %is_d, label %d, label %not_d
d:
  call void @run(i32 3)
  ret void
not_d:
  call void @weft.no_callee(ptr null)
  ret void
}
