; An array of run-time size is private if it is small, and is otherwise a block that the end of its scope frees.
; RUN: weft-opt %s --passes=lower_dynamic_arrays | FileCheck %s --implicit-check-not='call {{.*}}@llvm.stack'

; CHECK: alloca [512 x i8], align 16
; CHECK-NOT: alloca
; CHECK: icmp ugt i64 {{.*}}, 512
; CHECK: call ptr @malloc(
; CHECK: [[ARRAY:%[0-9]+]] = phi ptr
; CHECK: store i32 1, ptr [[ARRAY]]
; CHECK: call void @free(

define void @weft_kernel(ptr %arguments) {
  %count = load i64, ptr %arguments
  %mark = call ptr @llvm.stacksave()
  %array = alloca i32, i64 %count
  store i32 1, ptr %array
  call void @llvm.stackrestore(ptr %mark)
  ret void
}
