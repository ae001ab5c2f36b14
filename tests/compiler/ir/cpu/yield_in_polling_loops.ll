; A loop that polls gives way on every sixteenth iteration.
; RUN: weft-opt %s --passes=yield_in_polling_loops | FileCheck %s

; CHECK: and i32 {{.*}}, 15
; CHECK: call void @weft.yield()
; CHECK: !{!"polls", i64 1}

define void @weft_kernel(ptr %arguments) {
  br label %poll
poll:
  %ready = load atomic i32, ptr %arguments monotonic, align 4
  %waits = icmp eq i32 %ready, 0
  br i1 %waits, label %poll, label %end
end:
  ret void
}
