; A comparison that is merged twice is not repeated.
; RUN: weft-opt %s --passes=hide_repeated_comparisons | FileCheck %s

; CHECK: [[COPY:%.+]] = xor i1 %small,
; CHECK: phi i1 [ [[COPY]], %entry ], [ [[COPY]], %arm ]

define void @weft_kernel(ptr %arguments) {
entry:
  %x = load i32, ptr %arguments
  %small = icmp ult i32 %x, 5
  %c = call i1 @flag()
  br i1 %c, label %arm, label %join
arm:
  br label %join
join:
  %merged = phi i1 [ %small, %entry ], [ %small, %arm ]
  ret void
}

declare i1 @flag()
