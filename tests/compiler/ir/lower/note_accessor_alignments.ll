; An accessor states the alignment that its object has, and nothing about a pointer that it only loads.
; RUN: weft-opt %s --passes=note_accessor_alignments | FileCheck %s

; CHECK-LABEL: define ptr @data
; CHECK: "align"(ptr %array, i64 2)
define ptr @data(ptr align 4 %this) {
  %array = getelementptr i8, ptr %this, i64 6
  ret ptr %array
}

; CHECK-LABEL: define ptr @pointer
; CHECK-NOT: assume
; CHECK: ret
define ptr @pointer(ptr align 8 %this) {
  %held = load ptr, ptr %this
  ret ptr %held
}

define void @weft_kernel(ptr %arguments) {
  store <4 x float> zeroinitializer, ptr %arguments, align 1
  ret void
}
