; Each buffer becomes a slot with functions of its own, which take 32-bit offsets and words.
; RUN: weft-opt %s --passes=call_accessors --profile=webgpu | FileCheck %s

; CHECK: call <4 x i32> @weft.native.load4_0(i32 16)
; CHECK: call i32 @weft.native.add_1(i32 4, i32 7)
; CHECK: call void @weft.native.store_2(i32 1, i32 8, i32 0)
; CHECK: !"slots"

define void @weft_kernel(ptr %arguments) {
  %p = getelementptr i8, ptr @a, i64 16
  %x = load <4 x float>, ptr %p
  %q = getelementptr i8, ptr @b, i64 4
  %y = atomicrmw add ptr %q, i32 7 monotonic
  %stored = inttoptr i64 u0x100000008 to ptr
  store float 0.0, ptr %stored
  ret void
}

@a = external global [0 x i8] #0
@b = external global [0 x i8] #1

attributes #0 = { "weft.object"="binding" "weft.holder"="arguments" "weft.offset"="0" }
attributes #1 = { "weft.object"="binding" "weft.holder"="arguments" "weft.offset"="8" }
