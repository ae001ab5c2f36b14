; A kernel with few phis keeps them, and one with 201 has none left.
; RUN: weft-opt %s --passes=keep_merges_in_memory | FileCheck %s --check-prefix=FEW
; RUN: awk '{ print } /^  %%x = phi/ { for (i = 0; i < 200; ++i) { line = $0; sub("%%x", "%%x" i, line); print line } }' %s \
; RUN:   | weft-opt --passes=keep_merges_in_memory | FileCheck %s --check-prefix=MANY --implicit-check-not=phi

; FEW: phi i32
; MANY: alloca [201 x i64]
; MANY: store volatile i32 1
; MANY: store volatile i32 2
; MANY: load volatile i32

define void @weft_kernel(ptr %arguments) {
start:
  %c = load i1, ptr %arguments
  br i1 %c, label %other, label %end
other:
  br label %end
end:
  %x = phi i32 [ 1, %start ], [ 2, %other ]
  store i32 %x, ptr %arguments
  ret void
}
