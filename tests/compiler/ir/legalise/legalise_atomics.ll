; Without float atomics, an addition is a loop that compares and exchanges. Its order becomes fences.
; RUN: weft-opt %s --passes=legalise_atomics --profile=opencl | FileCheck %s

; CHECK: fence release
; CHECK: cmpxchg ptr {{.*}} monotonic monotonic
; CHECK: fence acquire

define void @weft_kernel(ptr %arguments) {
  %p = inttoptr i64 64 to ptr
  %old = atomicrmw fadd ptr %p, float 1.0 acq_rel
  ret void
}
