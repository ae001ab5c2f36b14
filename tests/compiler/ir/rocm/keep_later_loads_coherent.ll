; An acquire is followed by something that LLVM takes for a store.
; RUN: weft-opt %s --passes=keep_later_loads_coherent | FileCheck %s

; CHECK: fence acquire
; CHECK-NEXT: call void asm sideeffect "", "~{memory}"()

define void @weft_kernel(ptr %arguments) {
  fence acquire
  ret void
}
