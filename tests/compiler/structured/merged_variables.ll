; Variables whose addresses meet in the heap become one object, so an access through the heap needs no branch.
; RUN: weft-opt %s --passes=resolve_pointers --profile=opencl | FileCheck %s --implicit-check-not='br i1'

; CHECK-DAG: [[ALL:%.*]] = alloca [12 x i8]
; CHECK-DAG: %apart = alloca i32
; CHECK: [[ADDRESS:%.*]] = getelementptr i8, ptr [[ALL]], i32
; CHECK-NEXT: store i32 7, ptr [[ADDRESS]]

@weft.object.arguments = external global [0 x i8] "weft.object"="arguments"

define void @weft_kernel(ptr %arguments) {
  %a = alloca i32
  %b = alloca i32
  %c = alloca i32
  %apart = alloca i32
  %heap = load ptr, ptr @weft.object.arguments
  store ptr %a, ptr %heap
  store ptr %b, ptr %heap
  store ptr %c, ptr %heap
  %any = load ptr, ptr %heap
  store i32 7, ptr %any
  store i32 8, ptr %apart
  ret void
}

!weft.KernelInfo = !{!0}
!0 = !{!"argument_bytes", i64 8, !"implicit_arguments", !{!{}}}
!weft.Variant = !{!1}
!1 = !{!"resources", !{!{}}}
