; Any function finds a host variable's copy through the running thread, and each write is compared with the copy.
; A variable that the optimised kernel does not read can still be read.
; RUN: weft-opt %s --passes=bind_unoptimised_globals | FileCheck %s

; CHECK: @unused = internal constant i32 0
; CHECK-LABEL: define void @helper
; CHECK: call ptr @weft_check_thread()
; CHECK: [[SLOT:%.+]] = getelementptr inbounds i8, ptr %{{.+}}, i64 8
; CHECK: [[COPY:%.+]] = load ptr, ptr [[SLOT]]
; CHECK: load i32, ptr [[COPY]]
; CHECK: call void @weft_refuse_global_write(ptr %out)
; CHECK-LABEL: define internal void @weft_refuse_global_write
; CHECK: icmp ult i64 %{{.+}}, 400
; CHECK: call void @weft.fail

@table = external global [100 x i32] "weft.host_symbol"="table"
@unused = external global i32 "weft.host_symbol"="unused"

define void @weft_kernel(ptr %arguments) {
  %dead = load i32, ptr @unused
  %out = load ptr, ptr %arguments
  call void @helper(ptr %out)
  ret void
}

define void @helper(ptr %out) {
  %value = load i32, ptr @table
  store i32 %value, ptr %out
  ret void
}

!weft.KernelInfo = !{!0}
!0 = !{!"implicit_arguments", !{!{!"kind", i64 4, !"host_symbol", !"table", !"host_bytes", i64 400, !"offset", i64 8}}}
