; A long copy is a loop over vectors.
; RUN: weft-opt %s --passes=expand_long_copies | FileCheck %s

; CHECK: phi i64
; CHECK: load <4 x i32>
; CHECK: icmp eq i64 {{.*}}, 256

define void @weft_kernel(ptr %arguments) {
  %to = load ptr, ptr %arguments
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr align 16 %arguments, i64 4096, i1 false)
  ret void
}
