; A recursive function becomes a loop. It saves the index across its call, but not the pointer that never changes.
; RUN: weft-opt %s --passes=inline_calls,globaldce | FileCheck %s --implicit-check-not=@sum --implicit-check-not='store ptr %values'

; CHECK: define void @weft_kernel
; CHECK: alloca [{{[0-9]+}} x i8]
; CHECK: switch i32
; CHECK: call ptr @weft.allocate_stack

define internal i32 @sum(ptr %values, i32 %count) {
  %is_empty = icmp eq i32 %count, 0
  br i1 %is_empty, label %none, label %some
none:
  ret i32 0
some:
  %last = sub i32 %count, 1
  %rest = call i32 @sum(ptr %values, i32 %last)
  %place = getelementptr i32, ptr %values, i32 %last
  %value = load i32, ptr %place
  %total = add i32 %rest, %value
  ret i32 %total
}

define void @weft_kernel(ptr %arguments) {
  %values = load ptr, ptr %arguments
  %count = load i32, ptr %values
  %total = call i32 @sum(ptr %values, i32 %count)
  store i32 %total, ptr %values
  ret void
}
