; An indexed copy of the arguments is read where they are.
; RUN: weft-opt %s --passes=read_arguments_in_place | FileCheck %s

; CHECK-NOT: alloca
; CHECK: [[START:%.+]] = getelementptr inbounds i8, ptr %arguments, i64 8
; CHECK-NOT: call void @llvm.memcpy
; CHECK: %at = getelementptr i8, ptr [[START]], i64 %i

define void @weft_kernel(ptr %arguments) {
  %copy = alloca [256 x i8]
  %from = getelementptr i8, ptr %arguments, i64 8
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %from, i64 256, i1 false)
  %i = load i64, ptr %arguments
  %at = getelementptr i8, ptr %copy, i64 %i
  %x = load i8, ptr %at
  ret void
}
