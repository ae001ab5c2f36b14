; A small variable travels in the argument block. A large one is a copy, which is made only once if it is const.
; RUN: weft-opt %s --passes=lower_globals | FileCheck %s

; CHECK-NOT: external global
; CHECK-DAG: [[SCALE:%.+]] = getelementptr inbounds i8, ptr %arguments, i64 8
; CHECK-DAG: [[SLOT:%.+]] = getelementptr inbounds i8, ptr %arguments, i64 16
; CHECK-DAG: [[COPY:%.+]] = load ptr, ptr [[SLOT]]
; CHECK-DAG: [[TABLE:%.+]] = call ptr @weft.in_space(ptr [[COPY]]
; CHECK: %i = load i32, ptr [[SCALE]]
; CHECK: getelementptr i32, ptr [[TABLE]], i32 %i
; CHECK-DAG: !{!"kind", i64 2, !"host_symbol", !"scale", !"host_bytes", i64 4, !"offset", i64 8}
; CHECK-DAG: !{!"kind", i64 4, !"host_symbol", !"table", !"host_bytes", i64 4000, !"offset", i64 16}
; CHECK-DAG: !{!"kind", i64 3, !"host_symbol", !"fixed", !"host_bytes", i64 8000, !"offset", i64 24}

@scale = external global i32 "weft.host_symbol"="scale"
@table = external global [1000 x i32] "weft.host_symbol"="table"
@fixed = external global [2000 x i32] "weft.host_symbol"="fixed" "weft.const"

define void @weft_kernel(ptr %arguments) {
  %out = load ptr, ptr %arguments
  %i = load i32, ptr @scale
  %first = getelementptr i32, ptr @table, i32 %i
  %j = load i32, ptr %first
  %second = getelementptr i32, ptr @fixed, i32 %j
  %value = load i32, ptr %second
  store i32 %value, ptr %out
  ret void
}

!weft.KernelInfo = !{!0}
!0 = !{!"argument_bytes", i64 8}
