; Tables join one block of bytes, and the number of groups is read from the context.
; RUN: weft-opt %s --passes=gather_objects | FileCheck %s

; CHECK: load i32, ptr {{.*}}@weft.object.context, i64 44)
; CHECK: %x = load i8, ptr @weft.object.constants
; CHECK: %y = load i8, ptr @weft.object.arguments
; CHECK: !{!"bytes", !"abcd"}

@table = internal constant [4 x i8] c"abcd"

define void @weft_kernel(ptr %arguments) {
  %count = call i32 @weft.group_count(i32 0)
  %x = load i8, ptr @table
  %y = load i8, ptr %arguments
  ret void
}

declare i32 @weft.group_count(i32)
