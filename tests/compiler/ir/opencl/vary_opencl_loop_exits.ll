; An exit that an iteration can skip comes to depend on the thread.
; RUN: weft-opt %s --passes=vary_opencl_loop_exits | FileCheck %s

; CHECK: @weft.local_id(i32 0)
; CHECK: xor i1 %done,

define void @weft_kernel(ptr %arguments) {
  br label %header
header:
  %own = call i1 @flag()
  br i1 %own, label %test, label %latch
test:
  %done = call i1 @flag()
  br i1 %done, label %end, label %latch
latch:
  br label %header
end:
  ret void
}

declare i1 @flag()
