; The release moves into the loop that waits for the lock.
; RUN: weft-opt %s --passes=enclose_critical_sections | FileCheck %s

; CHECK: store atomic i32 0
; CHECK-NOT: ret void
; CHECK: br i1 {{.*}}label %wait,

define void @weft_kernel(ptr %arguments) {
  %lock = load ptr, ptr %arguments
  br label %wait
wait:
  %old = atomicrmw xchg ptr %lock, i32 1 acquire
  %held = icmp ne i32 %old, 0
  br i1 %held, label %wait, label %locked
locked:
  store atomic i32 0, ptr %lock release, align 4
  ret void
}
