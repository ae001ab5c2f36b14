; A handle that may have come out of a buffer must equal the one at byte 0 of the arguments.
; RUN: weft-opt %s --passes=check_stored_textures --profile=opencl | FileCheck %s

; CHECK: icmp eq i64 %{{.*}}, %native
; CHECK: br i1
; CHECK: @weft.sample_texture(
; CHECK: call void @weft.thread_exit()
; CHECK: handle came from a buffer

define void @weft_kernel(ptr %arguments) {
  %given = load ptr, ptr %arguments
  %native = load volatile i64, ptr %given
  %stored = load ptr, ptr %given
  %is_given = icmp eq i64 %native, 1
  %memory = select i1 %is_given, ptr %given, ptr %stored
  %words = call <4 x i32> @weft.sample_texture(ptr %memory, i64 %native, i32 262404, float 0.5, float 0.5, float 0.0,
                                               i32 0, i1 false, float 0.0)
  %red = extractelement <4 x i32> %words, i32 0
  store i32 %red, ptr %given
  ret void
}

declare <4 x i32> @weft.sample_texture(ptr, i64, i32, float, float, float, i32, i1, float)

!weft.KernelInfo = !{!0}
!weft.Variant = !{!1}
!0 = !{!"argument_bytes", i64 40}
!1 = !{!"resources", !{!{}}}
