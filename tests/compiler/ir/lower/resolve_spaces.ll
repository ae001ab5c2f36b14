; A pointer that has passed through a variable is still known to be private: a promise that it is shared is refused, and
; an atomic on it is plain.
; RUN: weft-opt %s --passes=resolve_spaces | FileCheck %s

; CHECK: this shared_pointer holds an address in private memory
; CHECK-NOT: atomicrmw
; CHECK: call void @weft.refuse

define void @weft_kernel(ptr %arguments) {
  %own = alloca i32
  %holder = alloca ptr
  store ptr %own, ptr %holder
  %p = load ptr, ptr %holder
  %old = atomicrmw add ptr %p, i32 1 monotonic
  %q = call ptr @weft.in_space(ptr %p, i32 2)
  store i32 %old, ptr %q
  ret void
}

declare ptr @weft.in_space(ptr, i32)
