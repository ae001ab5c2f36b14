; A pointer to a variable or a buffer is tested, and each arm has one object.
; RUN: weft-opt %s --passes=resolve_pointers --profile=opencl | FileCheck %s

; CHECK: select i1 %mine, i64
; CHECK: br i1
; CHECK-DAG: getelementptr i8, ptr %own, i32
; CHECK-DAG: getelementptr i8, ptr @weft.binding.arguments.0, i64
; CHECK-NOT: !"features"

@weft.object.arguments = external global [0 x i8] "weft.object"="arguments"

define void @weft_kernel(ptr %arguments) {
  %own = alloca i32
  %buffer = load ptr, ptr @weft.object.arguments
  %mine = call i1 @flag()
  %p = select i1 %mine, ptr %own, ptr %buffer
  store i32 7, ptr %p
  ret void
}

declare i1 @flag()

!weft.Variant = !{!0}
!0 = !{!"resources", !{!{}}}
