; A loop with two entries gets one header that chooses between them.
; RUN: weft-opt %s --passes=make_reducible | FileCheck %s

; CHECK: irr.guard:
; CHECK: br i1 {{.*}}, label %{{[ab]}}, label %{{[ab]}}

define void @weft_kernel(ptr %arguments) {
  %first = call i1 @flag()
  br i1 %first, label %a, label %b
a:
  br label %b
b:
  %more = call i1 @flag()
  br i1 %more, label %a, label %end
end:
  ret void
}

declare i1 @flag()
