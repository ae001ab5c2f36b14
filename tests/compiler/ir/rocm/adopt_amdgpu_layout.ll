; Integers of 128 bits keep the host's alignment.
; RUN: weft-opt %s --passes=adopt_amdgpu_layout | FileCheck %s

; CHECK: target datalayout = {{.*}}-i128:128"
; CHECK: target triple = "amdgcn-amd-amdhsa"

define void @weft_kernel(ptr %arguments) {
  ret void
}
