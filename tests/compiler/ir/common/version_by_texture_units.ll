; A target with texture units gets a version that uses them, and every target gets one in software.
; RUN: weft-opt %s --passes=version_by_texture_units --profile=vulkan | FileCheck %s --check-prefixes=UNITS,SOFTWARE
; RUN: weft-opt %s --passes=version_by_texture_units --profile=cpu | FileCheck %s --check-prefix=SOFTWARE \
; RUN:   --implicit-check-not='call void @weft.store_texel'
; OpenCL's units cannot store.
; RUN: weft-opt %s --passes=version_by_texture_units --profile=opencl | FileCheck %s --check-prefix=SOFTWARE \
; RUN:   --implicit-check-not='call void @weft.store_texel'

; UNITS: ; version 1
; UNITS-NOT: store i32
; UNITS: call void @weft.store_texel(ptr null, i64 1,
; UNITS: !"features", i64 32768
; UNITS: ; version 2
; SOFTWARE: store i32 7, ptr %memory
; SOFTWARE-NOT: !"features"

define void @weft_kernel(ptr %arguments) {
  %memory = load ptr, ptr %arguments
  %has_units = call i1 @weft.has_texture_units(i1 true)
  br i1 %has_units, label %units, label %software
units:
  call void @weft.store_texel(ptr %memory, i64 1, i32 262402, i32 0, i32 0, i32 0, i32 7, i32 0, i32 0, i32 0)
  ret void
software:
  store i32 7, ptr %memory
  ret void
}

declare i1 @weft.has_texture_units(i1)
declare void @weft.store_texel(ptr, i64, i32, i32, i32, i32, i32, i32, i32, i32)
