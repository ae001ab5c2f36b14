; Operands pass by value, and the text gets LLVM's spelling.
; RUN: weft-opt %s --passes=lower_assembly | FileCheck %s

; CHECK: [[IN:%.+]] = load float, ptr %x
; CHECK: [[OUT:%.+]] = call float asm sideeffect "neg.f32 ${0}, ${1};", "=f,f"(float [[IN]])
; CHECK: store float [[OUT]], ptr %y

@text = private constant [16 x i8] c"neg.f32 %0, %1;\00"
@constraints = private constant [5 x i8] c"=f,f\00"

define void @weft_kernel(ptr %arguments) {
  %x = alloca float
  %y = alloca float
  call void (i32, ptr, ptr, ...) @weft.assembly(i32 2, ptr @text, ptr @constraints, i32 9, i32 8, ptr %y, ptr %x)
  ret void
}

declare void @weft.assembly(i32, ptr, ptr, ...)
