; The first arguments are push constants, the next are on some devices, and the rest are in a buffer.
; RUN: weft-opt %s --passes=place_inputs | FileCheck %s

; CHECK: call i1 @weft.has_large_push_constants()
; CHECK: getelementptr i8, ptr @weft.object.context, i32 172
; CHECK: inttoptr i64
; CHECK: phi i32
; CHECK: [[PUSHED:%.+]] = getelementptr i8, ptr @weft.object.context, i32 76
; CHECK: %a = load i32, ptr [[PUSHED]]
; CHECK: [[ADDRESS:%.+]] = inttoptr i64
; CHECK: %b = load i32, ptr [[ADDRESS]]
; CHECK: !{!"reads_argument_buffer", i64 1, !"takes_large_push_constants", i64 1}

@weft.object.arguments = external global [0 x i8] "weft.object"="arguments"

define void @weft_kernel(ptr %arguments) {
  %near = getelementptr i8, ptr @weft.object.arguments, i32 4
  %a = load i32, ptr %near
  %next = getelementptr i8, ptr @weft.object.arguments, i32 100
  %c = load i32, ptr %next
  %far = getelementptr i8, ptr @weft.object.arguments, i32 200
  %b = load i32, ptr %far
  ret void
}
