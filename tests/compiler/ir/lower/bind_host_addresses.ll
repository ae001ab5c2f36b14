; A marker comes from the argument block. A table whose marker is never read just loses it.
; RUN: weft-opt %s --passes=bind_host_addresses | FileCheck %s

; CHECK: @rules = {{.*}} { ptr null, i32 7 }
; CHECK: [[FIELD:%[0-9]+]] = getelementptr inbounds i8, ptr %arguments, i64 16
; CHECK: [[START:%[0-9]+]] = load i64, ptr [[FIELD]]
; CHECK: add i64 [[START]], 16
; CHECK: !"host_symbol", !"_ZTV5Shape", !"offset", i64 16
; CHECK-NOT: doubled

@weft.address.16._ZTV5Shape = external constant i8
@weft.address.0.doubled = external constant i8
@rules = internal constant [1 x { ptr, i32 }] [{ ptr, i32 } { ptr @weft.address.0.doubled, i32 7 }]

define void @weft_kernel(ptr %arguments) {
  %object = load ptr, ptr %arguments
  %index = load i64, ptr %object
  store ptr @weft.address.16._ZTV5Shape, ptr %object
  %column = getelementptr { ptr, i32 }, ptr @rules, i64 %index, i32 1
  %bias = load i32, ptr %column
  store volatile i32 %bias, ptr %object
  ret void
}

!weft.KernelInfo = !{!0}
!0 = !{!"argument_bytes", i64 16}
