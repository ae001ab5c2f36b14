; Each thread has its own errno, which starts as 0.
; RUN: weft-opt %s --passes=localise_errno | FileCheck %s

; CHECK: [[ERRNO:%.+]] = alloca [2 x i64]
; CHECK-NEXT: store [2 x i64] zeroinitializer, ptr [[ERRNO]]
; CHECK-NEXT: store i32 34, ptr [[ERRNO]]

define void @weft_kernel(ptr %arguments) {
  %errno = call ptr @__errno_location()
  store i32 34, ptr %errno
  ret void
}

declare ptr @__errno_location()
