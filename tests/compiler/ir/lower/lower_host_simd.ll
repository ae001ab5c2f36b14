; The host's intrinsics become generic IR. tests/compiler/simd compares the results with the real instructions.
; RUN: weft-opt %s --passes=lower_host_simd | FileCheck %s

; CHECK-LABEL: @minimum
; CHECK: [[LESS:%.*]] = fcmp olt <4 x float> %a, %b
; CHECK: select <4 x i1> [[LESS]], <4 x float> %a, <4 x float> %b
define <4 x float> @minimum(<4 x float> %a, <4 x float> %b) {
  %least = call <4 x float> @llvm.x86.sse.min.ps(<4 x float> %a, <4 x float> %b)
  ret <4 x float> %least
}

; CHECK-LABEL: @saturating
; CHECK: @llvm.sadd.sat.v8i16(<8 x i16> %a, <8 x i16> %b)
define <8 x i16> @saturating(<8 x i16> %a, <8 x i16> %b) {
  %sum = call <8 x i16> @llvm.aarch64.neon.sqadd.v8i16(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %sum
}

; A lane that is off is not accessed.
; CHECK-LABEL: @masked
; CHECK-NOT: bitcast
; CHECK: br i1
; CHECK: store float
; CHECK: br i1
; CHECK: store float
define void @masked(ptr %out, <2 x float> %values, i2 %bits) {
  %mask = bitcast i2 %bits to <2 x i1>
  call void @llvm.masked.store.v2f32.p0(<2 x float> %values, ptr align 4 %out, <2 x i1> %mask)
  ret void
}

; CHECK-LABEL: @processor
; CHECK-NEXT: ret { i32, i32, i32, i32 } zeroinitializer
define { i32, i32, i32, i32 } @processor(i32 %leaf) {
  call void asm sideeffect "prfm pldl1keep, [$0]\0A", "r"(ptr null)
  %answer = call { i32, i32, i32, i32 } asm "  xchgq  %rbx,${1:q}\0A  cpuid\0A  xchgq  %rbx,${1:q}", "={ax},=r,={cx},={dx},0"(i32 %leaf)
  ret { i32, i32, i32, i32 } %answer
}

; Arithmetic that rounds upwards has no equivalent.
; CHECK-LABEL: @upwards
; CHECK-NEXT: call <16 x float> @llvm.x86.avx512.add.ps.512
define <16 x float> @upwards(<16 x float> %a) {
  %sum = call <16 x float> @llvm.x86.avx512.add.ps.512(<16 x float> %a, <16 x float> %a, i32 10)
  ret <16 x float> %sum
}

define void @weft_kernel(ptr %arguments) {
  ret void
}
