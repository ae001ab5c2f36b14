; The kernel reads its context, and names 256 bytes of shared memory.
; RUN: weft-opt %s --passes=record_launch_needs | FileCheck %s

; CHECK-DAG: !{!"takes_context", i64 1}
; CHECK-DAG: !{!"shared_bytes", i64 256}

@tile = internal addrspace(3) global [256 x i8] undef

define void @weft_kernel(ptr %arguments) {
  %bytes = call i32 @weft.dynamic_shared_bytes()
  ret void
}

declare i32 @weft.dynamic_shared_bytes()
