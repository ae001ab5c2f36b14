; The user's code shuffles by 16 lanes, and never asks how many there are.
; RUN: weft-opt %s --passes=suspect_assumed_subgroup_size | FileCheck %s

; CHECK: !"may_assume_warps", i64 1

define void @weft_kernel(ptr %arguments) !dbg !2 {
  %x = call i32 @_ZN4weft8subgroup12shuffle_downIiEET_RKS2_j(ptr %arguments, i32 16)
  ret void
}

declare i32 @_ZN4weft8subgroup12shuffle_downIiEET_RKS2_j(ptr, i32)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "app.cpp", directory: "/")
!2 = distinct !DISubprogram(name: "kernel", file: !1, unit: !0, spFlags: DISPFlagDefinition)
!3 = !{i32 2, !"Debug Info Version", i32 3}
