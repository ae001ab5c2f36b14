; A long double is a 128-bit integer, in tables too, and its operations stay calls.
; RUN: weft-opt %s --passes=lower_long_double | FileCheck %s --implicit-check-not=x86_fp80 --implicit-check-not=fp128

; CHECK: @table = constant [2 x i128] [i128 302222231531620438900736, i128 0]
; CHECK-LABEL: define void @weft_kernel
; CHECK: load i128
; CHECK: call {{.*}}i128 @{{.*}}multiply
; CHECK: call {{.*}}i128 @{{.*}}exp
; CHECK: call {{.*}}i128 @{{.*}}convert
; CHECK: store i128

@table = constant [2 x x86_fp80] [x86_fp80 0xK3FFF8000000000000000, x86_fp80 0xK00000000000000000000]

define void @weft_kernel(ptr %arguments) {
  %i = load i64, ptr %arguments
  %address = getelementptr x86_fp80, ptr @table, i64 %i
  %x = load x86_fp80, ptr %address
  %square = fmul x86_fp80 %x, %x
  %power = call x86_fp80 @expl(x86_fp80 %square)
  %wider = fpext x86_fp80 %power to fp128
  store fp128 %wider, ptr %arguments
  ret void
}

declare x86_fp80 @expl(x86_fp80)
