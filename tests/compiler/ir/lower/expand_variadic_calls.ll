; Further arguments go into an array, which the list points to. Apple's list is a plain pointer.
; RUN: weft-opt %s --passes=expand_variadic_calls,inline,sroa,instcombine,sroa | FileCheck %s

; CHECK-LABEL: define void @weft_kernel
; CHECK: store i64 9, ptr %arguments

define void @weft_kernel(ptr %arguments) {
  %last = call i64 (i32, ...) @second(i32 2, i32 7, i64 9)
  store i64 %last, ptr %arguments
  ret void
}

define internal i64 @second(i32 %count, ...) {
  %list = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  %first = va_arg ptr %list, i32
  %second = va_arg ptr %list, i64
  call void @llvm.va_end.p0(ptr %list)
  ret i64 %second
}

!weft.KernelInfo = !{!0}
!0 = !{!"host", !"arm64-apple-macosx14.0.0"}
