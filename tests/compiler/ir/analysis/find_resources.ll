; The pointer at 8 is followed only if the byte at 0 is set, and it leads to a stored pointer.
; RUN: weft-opt %s --passes=find_resources | FileCheck %s

; CHECK: !"follows_stored_pointers", i64 1, !"resources"
; CHECK: !{!"offset", i64 8, !"dereferenced", i64 1, !"guards"
; CHECK: !{!"bytes", i64 1, !"mask", i64 255}

define void @weft_kernel(ptr %arguments) {
  %flag = load i8, ptr %arguments
  %set = icmp ne i8 %flag, 0
  br i1 %set, label %use, label %end
use:
  %slot = getelementptr i8, ptr %arguments, i64 8
  %p = load ptr, ptr %slot
  %stored = load ptr, ptr %p
  store i32 1, ptr %stored
  br label %end
end:
  ret void
}

!weft.KernelInfo = !{!0}
!0 = !{!"argument_bytes", i64 16}
