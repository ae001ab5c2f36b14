; An undefined function is a failure behind a dispatcher, and stays for the legality check elsewhere.
; RUN: weft-opt %s --passes=fail_in_speculative_code | FileCheck %s

; CHECK: c"'possible()' was called through a pointer, and has no device code ('elsewhere' has no body
; CHECK: call void @certain()
; CHECK-NOT: call void @elsewhere
; CHECK: call void @weft.fail

declare void @certain()
declare void @elsewhere()

define void @weft_kernel(ptr %arguments) !dbg !1 {
  call void @certain(), !dbg !4
  call void @elsewhere(), !dbg !6
  ret void
}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !DIFile(filename: "a.cpp", directory: "/"))
!1 = distinct !DISubprogram(name: "kernel", spFlags: DISPFlagDefinition, unit: !0)
!2 = distinct !DISubprogram(linkageName: "_ZN4weft6detail8dispatchEv", spFlags: DISPFlagDefinition, unit: !0)
!3 = distinct !DISubprogram(name: "possible", linkageName: "_Z8possiblev", spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 1, scope: !1)
!5 = !DILocation(line: 0, scope: !2, inlinedAt: !4)
!6 = !DILocation(line: 2, scope: !3, inlinedAt: !5)
