; A loop's chain of five comparisons gets keys, and a search for addresses whose upper halves differ.
; RUN: weft-opt %s --passes=narrow_dispatch_chains | FileCheck %s

; CHECK: [[FIRST:%[0-9]+]] = select i1 %{{[0-9]+}}, i32 %{{[0-9]+}}, i32 0
; CHECK: icmp eq ptr %selector, @weft.address.0.e
; CHECK: [[KEY:%[0-9]+]] = phi i32
; CHECK: icmp eq i32 [[KEY]], [[FIRST]]
; CHECK-COUNT-4: icmp eq i32 [[KEY]]
; CHECK-NOT: icmp eq ptr

@weft.address.0.a = external constant i8
@weft.address.0.b = external constant i8
@weft.address.0.c = external constant i8
@weft.address.0.d = external constant i8
@weft.address.0.e = external constant i8

define void @weft_kernel(ptr %arguments) {
  br label %a
a:
  %selector = load volatile ptr, ptr %arguments
  %is_a = icmp eq ptr %selector, @weft.address.0.a
  br i1 %is_a, label %a, label %b
b:
  %is_b = icmp eq ptr %selector, @weft.address.0.b
  br i1 %is_b, label %a, label %c
c:
  %is_c = icmp eq ptr %selector, @weft.address.0.c
  br i1 %is_c, label %a, label %d
d:
  %is_d = icmp eq ptr %selector, @weft.address.0.d
  br i1 %is_d, label %a, label %e
e:
  %is_e = icmp eq ptr %selector, @weft.address.0.e
  br i1 %is_e, label %a, label %end
end:
  ret void
}
