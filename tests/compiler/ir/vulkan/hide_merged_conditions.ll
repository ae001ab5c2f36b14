; The merge takes a copy of the branch's condition.
; RUN: weft-opt %s --passes=hide_merged_conditions | FileCheck %s

; CHECK: [[COPY:%.+]] = icmp ne i32
; CHECK: phi i1 [ [[COPY]], %entry ]

define void @weft_kernel(ptr %arguments) {
entry:
  %c = call i1 @flag()
  br i1 %c, label %arm, label %join
arm:
  br label %join
join:
  %merged = phi i1 [ %c, %entry ], [ false, %arm ]
  ret void
}

declare i1 @flag()
