; A bfloat is selected as an integer.
; RUN: weft-opt %s --passes=lower_bfloats | FileCheck %s

; CHECK: [[LOADED:%.*]] = load i16
; CHECK: [[CHOSEN:%.*]] = select i1 %flag, i16 [[LOADED]], i16 16256
; CHECK: store i16 [[CHOSEN]]

define void @weft_kernel(ptr %arguments) {
  %flag = load i1, ptr %arguments
  %value = load bfloat, ptr %arguments
  %chosen = select i1 %flag, bfloat %value, bfloat 1.0
  store bfloat %chosen, ptr %arguments
  ret void
}
