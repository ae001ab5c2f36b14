; An argument is followed through a slot of its own, and a stored pointer through the windows. Each keeps its value.
; RUN: weft-opt %s --passes=redirect_host_pointers | FileCheck %s

; CHECK-DAG: %holder = load ptr, ptr %arguments
; CHECK-DAG: [[SLOT:%[0-9]+]] = getelementptr inbounds i8, ptr %arguments, i64 8
; CHECK-DAG: [[COPY:%[0-9]+]] = load ptr, ptr [[SLOT]]
; CHECK: %stored = load ptr, ptr [[COPY]]
; CHECK: select i1 {{.*}}, ptr %stored
; CHECK: [[TARGET:%[0-9]+]] = select i1
; CHECK: call void @weft.fail(
; CHECK: store ptr %holder, ptr [[TARGET]]
; CHECK: store volatile i32 1, ptr %variable
; CHECK: !"argument_bytes", i64 80
; CHECK: !"windows", i64 16

define void @weft_kernel(ptr %arguments) {
  %variable = alloca i32
  %holder = load ptr, ptr %arguments
  %stored = load ptr, ptr %holder
  store ptr %holder, ptr %stored
  store volatile i32 1, ptr %variable
  ret void
}

!weft.KernelInfo = !{!0}
!0 = !{!"given_bytes", i64 8, !"argument_bytes", i64 8}
!weft.Specialisation = !{!1}
!1 = !{!"copies_host_memory", i64 1}
