; An array that is only given constants becomes a table. One that is also given a variable, or is read between its
; writes, stays.
; RUN: weft-opt %s --passes=tabulate_constant_arrays | FileCheck %s

; CHECK: @table = private constant [4 x i8] c"\05\00\07\01"
; CHECK-NOT: %constant = alloca
; CHECK: %variable = alloca
; CHECK: %rewritten = alloca
; CHECK: getelementptr i16, ptr @table, i16 %i

define void @weft_kernel(ptr %arguments) {
  %constant = alloca [2 x i16]
  %variable = alloca [2 x i16]
  %rewritten = alloca [2 x i16]
  %i = load i16, ptr %arguments
  store i16 5, ptr %constant
  %second = getelementptr i8, ptr %constant, i64 2
  store i16 263, ptr %second
  %item = getelementptr i16, ptr %constant, i16 %i
  %a = load i16, ptr %item
  store i16 %i, ptr %variable
  %b = load i16, ptr %variable
  store i16 1, ptr %rewritten
  %c = load i16, ptr %rewritten
  store i16 2, ptr %rewritten
  ret void
}
