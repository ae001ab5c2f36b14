// RUN: for host in wasm32-wasi wasm64 x86_64-pc-windows-msvc x86_64-w64-mingw32 i686-linux-gnu x86_64-linux-gnux32 \
// RUN:   aarch64_be-linux-gnu riscv64-linux-gnu x86_64-freebsd arm64-apple-ios; do \
// RUN:   not weft++ --target=$host -c %s -o %t.o 2>&1 | FileCheck %s || exit 1; done
// CHECK: error: weft: {{.*}} is not a supported host; Weft builds programs for 64-bit Linux and macOS
// CHECK: 1 error generated
#include <weft/weft.hpp>
