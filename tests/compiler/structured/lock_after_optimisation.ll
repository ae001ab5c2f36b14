; A lock that is tested before it is taken still has only one loop after LLVM's optimiser, which most drivers run.
; RUN: weft-opt %s --passes=enclose_critical_sections | opt -passes='default<O3>,print<loops>' -disable-output 2>&1 | FileCheck %s

; CHECK: Loop at depth 1
; CHECK-NOT: Loop at depth

define void @weft_kernel(ptr %arguments) {
entry:
  %lock = load ptr, ptr %arguments
  %first = atomicrmw xchg ptr %lock, i32 1 acquire
  %was_held = icmp ne i32 %first, 0
  br i1 %was_held, label %test, label %locked
test:
  %seen = load atomic i32, ptr %lock monotonic, align 4
  %busy = icmp ne i32 %seen, 0
  br i1 %busy, label %test, label %take
take:
  %old = atomicrmw xchg ptr %lock, i32 1 acquire
  %held = icmp ne i32 %old, 0
  br i1 %held, label %test, label %locked
locked:
  store atomic i32 0, ptr %lock release, align 4
  ret void
}
