; A sample that may be of two textures becomes one for each slot, chosen by the handle.
; RUN: weft-opt %s --passes=bind_textures --profile=opencl | FileCheck %s

; CHECK: icmp eq i64 %{{.*}}, %native
; CHECK: @weft.sample_texture(ptr null, i64 0,
; CHECK: icmp eq i64 %{{.*}}, %native
; CHECK: @weft.sample_texture(ptr null, i64 40,
; CHECK: ret void

@weft.object.arguments = external global [0 x i8] "weft.object"="arguments"

define void @weft_kernel(ptr %arguments) {
  %first = load ptr, ptr @weft.object.arguments
  %second = load ptr, ptr getelementptr (i8, ptr @weft.object.arguments, i64 40)
  %native = call i64 @handle()
  %is_first = icmp eq i64 %native, 1
  %memory = select i1 %is_first, ptr %first, ptr %second
  %words = call <4 x i32> @weft.sample_texture(ptr %memory, i64 %native, i32 262404, float 0.5, float 0.5, float 0.0,
                                               i32 0, i1 false, float 0.0)
  %red = extractelement <4 x i32> %words, i32 0
  call void @use(i32 %red)
  ret void
}

declare i64 @handle()
declare void @use(i32)
declare <4 x i32> @weft.sample_texture(ptr, i64, i32, float, float, float, i32, i1, float)

!weft.KernelInfo = !{!0}
!weft.Variant = !{!1}
!0 = !{!"argument_bytes", i64 80}
!1 = !{!"resources", !{!{}, !{!"offset", i64 40}}}
