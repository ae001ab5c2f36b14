; More than 48 KB becomes the launch's.
; RUN: weft-opt %s --passes=place_shared_memory --profile=cuda | FileCheck %s

; CHECK: store i32 1, ptr addrspace(3) @weft_shared_arena
; CHECK: !"shared_bytes", i64 65536, !"launch_shared_bytes", i64 65536

@tile = internal addrspace(3) global [65536 x i8] undef

define void @weft_kernel(ptr %arguments) {
  store i32 1, ptr addrspace(3) @tile
  ret void
}
