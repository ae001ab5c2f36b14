; The seed follows the launch's own arguments.
; RUN: weft-opt %s --passes=bind_random_seed | FileCheck %s

; CHECK: [[FIELD:%[0-9]+]] = getelementptr inbounds i8, ptr %arguments, i64 8
; CHECK: [[SEED:%[0-9]+]] = load i64, ptr [[FIELD]]
; CHECK: store i64 [[SEED]]
; CHECK: !"argument_bytes", i64 16

declare i64 @weft.random_seed()

define void @weft_kernel(ptr %arguments) {
  %out = load ptr, ptr %arguments
  %seed = call i64 @weft.random_seed()
  store i64 %seed, ptr %out
  ret void
}

!weft.KernelInfo = !{!0}
!0 = !{!"argument_bytes", i64 8}
