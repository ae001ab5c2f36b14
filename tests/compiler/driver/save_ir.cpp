// --weft-save-ir makes its folder, and saves one file for each kernel.
// RUN: rm -rf %t && mkdir %t && cd %t && export WEFT_CACHE_DIR=
// RUN: build() { weft++ --weft-targets=cuda,opencl -c %s "$@"; }
// RUN: build --weft-save-ir='déjà vu/my IR' -o saved.o && ls 'déjà vu/my IR' | FileCheck %s --check-prefix=FILES
// FILES: save_ir.0.bc
// FILES-NEXT: save_ir.1.bc
// FILES-EMPTY:

// The file is at the source stage, with the kernel's facts and lines.
// RUN: weft-opt 'déjà vu/my IR/save_ir.0.bc' --verify=source | FileCheck %s --check-prefix=IR
// IR: define {{.*}}void @weft_kernel(ptr
// IR-DAG: !"name", !"add_one(int*)"
// IR-DAG: !DIFile(filename: "{{.*}}save_ir.cpp"

// weft-opt makes the code that weft++ made, from the bitcode and from its text.
// RUN: for number in 0 1; do weft-opt "déjà vu/my IR/save_ir.$number.bc" --compile=cuda,opencl; done > both.image
// RUN: weft dump saved.o --output-dir=from_object && weft dump both.image --output-dir=from_ir
// RUN: diff -r from_object from_ir
// RUN: weft-opt 'déjà vu/my IR/save_ir.0.bc' | weft-opt --compile=cuda -o text.image
// RUN: weft dump text.image --output-dir=from_text && diff from_text/1-* from_object/1-*

// RUN: touch file && not weft++ --weft-targets=cuda -c %s --weft-save-ir=file/folder 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNWRITABLE
// UNWRITABLE: error: weft: cannot write file/folder/save_ir.0.bc: Not a directory
#include <weft/weft.hpp>

void add_one(int* values) { values[weft::global_id().x] += 1; }
void halve(float* values) { values[weft::global_id().x] /= 2; }

void launch(const weft::queue& q, int* integers, float* reals) {
  q.launch<add_one>(weft::threads(64), integers);
  q.launch<halve>(weft::threads(64), reals);
}
