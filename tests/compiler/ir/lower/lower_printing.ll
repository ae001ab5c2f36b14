; A record holds the format's index and each number.
; RUN: weft-opt %s --passes=lower_printing | FileCheck %s

; CHECK: @call_weft_report_reserve(i32 3)
; CHECK: @call_weft_report_word(ptr {{.+}}, i32 0)
; CHECK: @call_weft_report_number(ptr {{.+}}, i64 7)
; CHECK: !"prints", i64 1

@format = private constant [4 x i8] c"%d\0A\00"

define void @weft_kernel(ptr %arguments) {
  call i32 (ptr, ...) @weft.print(ptr @format, i32 7)
  ret void
}

declare i32 @weft.print(ptr, ...)
