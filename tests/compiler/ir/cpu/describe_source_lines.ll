; The entry gets a subprogram with the kernel's name, in a compile unit that the back end describes. Code from another
; function counts as inlined into it.
; RUN: weft-opt %s --passes=describe_source_lines | FileCheck %s

; CHECK: target triple = "x86_64-unknown-linux-gnu"
; CHECK: define void @weft_kernel(ptr %arguments) !dbg [[ENTRY:![0-9]+]]
; CHECK: !llvm.dbg.cu =
; CHECK: emissionKind: FullDebug
; CHECK: [[ENTRY]] = distinct !DISubprogram(name: "scale(float*)"
; CHECK: !DILocation(line: 3, scope: [[ENTRY]])
; CHECK: !DILocation(line: 7, scope: [[HELPER:![0-9]+]], inlinedAt: [[CALL:![0-9]+]])
; CHECK: [[HELPER]] = distinct !DISubprogram(name: "helper"
; CHECK: [[CALL]] = !DILocation(line: 0, scope: [[ENTRY]])

define void @weft_kernel(ptr %arguments) {
  store i32 1, ptr %arguments, !dbg !DILocation(line: 3, scope: !4)
  store i32 2, ptr %arguments, !dbg !DILocation(line: 7, scope: !5)
  ret void
}

!weft.MachineSpec = !{!0}
!weft.KernelInfo = !{!1}
!0 = !{!"triple", !"x86_64-unknown-linux-gnu", !"chip", !"x86-64"}
!1 = !{!"name", !"scale(float*)"}
!2 = !DIFile(filename: "app.cpp", directory: "")
!3 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !2, emissionKind: NoDebug)
!4 = distinct !DISubprogram(name: "entry", file: !2, type: !6, unit: !3, spFlags: DISPFlagDefinition)
!5 = distinct !DISubprogram(name: "helper", file: !2, type: !6, unit: !3, spFlags: DISPFlagDefinition)
!6 = !DISubroutineType(types: !{})
