; A function of the C library gets its body, also where the host returns its pair in another way. A kernel is never
; single-threaded.
; RUN: weft-opt %s --passes=import_library_functions,inline,sroa,instcombine | FileCheck %s

; CHECK-LABEL: define void @weft_kernel
; CHECK-NEXT: store volatile i64 2,
; CHECK-NEXT: store volatile i8 0,

@__libc_single_threaded = external global i8

define void @weft_kernel(ptr %arguments) {
  %pair = call [2 x i64] @ldiv(i64 17, i64 5)
  %remainder = extractvalue [2 x i64] %pair, 1
  store volatile i64 %remainder, ptr %arguments
  %is_alone = load i8, ptr @__libc_single_threaded
  store volatile i8 %is_alone, ptr %arguments
  ret void
}

declare [2 x i64] @ldiv(i64, i64)
