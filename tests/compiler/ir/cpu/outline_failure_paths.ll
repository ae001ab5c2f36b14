; The way to a failure becomes a call.
; RUN: weft-opt %s --passes=outline_failure_paths | FileCheck %s

; CHECK: define void @weft_kernel
; CHECK-NOT: i32 42
; CHECK: ret void
; CHECK: define internal
; CHECK-NOT: lifetime
; CHECK: call void @use(i32 42)

define void @weft_kernel(ptr %arguments) {
  %variable = alloca i32
  %bad = call i1 @flag()
  br i1 %bad, label %fail, label %end
fail:
  call void @llvm.lifetime.start.p0(ptr %variable)
  call void @use(i32 42)
  call void @weft.thread_exit()
  unreachable
end:
  ret void
}

declare void @weft.thread_exit()
declare void @use(i32)
declare i1 @flag()
