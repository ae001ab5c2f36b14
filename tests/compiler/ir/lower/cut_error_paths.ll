; Neither the heap nor a global variable is kept for the sake of a failure's message.
; RUN: weft-opt %s --passes=cut_error_paths | FileCheck %s --implicit-check-not=@malloc --implicit-check-not=@count

; CHECK: call void @weft.fail({{.*}}) [ "signed"(i32 %x), "signed"(i32 poison) ]

@what = private constant [7 x i8] c"broken\00"
@count = external global i32

define void @weft_kernel(ptr %arguments) {
  %x = load i32, ptr %arguments
  %seen = load i32, ptr @count
  %is_bad = icmp slt i32 %x, 0
  br i1 %is_bad, label %bad, label %good
bad:
  %text = call ptr @malloc(i64 8)
  store ptr %text, ptr %arguments
  call void @weft.fail(ptr @what, ptr null) [ "signed"(i32 %x), "signed"(i32 %seen) ]
  unreachable
good:
  ret void
}

declare ptr @malloc(i64)
declare void @weft.fail(ptr, ptr)
