; Output to any stream becomes printf.
; RUN: weft-opt %s --passes=print_all_streams | FileCheck %s

; CHECK: c"%c\00"
; CHECK: call i32 (ptr, ...) @weft.print(ptr {{.*}}, i32 65)

define void @weft_kernel(ptr %arguments) {
  %stream = load ptr, ptr %arguments
  call i32 @fputc(i32 65, ptr %stream)
  ret void
}

declare i32 @fputc(i32, ptr)
