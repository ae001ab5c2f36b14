// RUN: rm -rf %t && mkdir -p "%t/é x" && cd "%t/é x"
// RUN: export OPTIONS="-O0 -c --weft-targets=cpu,cuda,gfx942"
// RUN: weft++ $OPTIONS %s -o a.o && weft++ $OPTIONS %s -DOTHER -o b.o && weft module a.o a.o -o k.weft
// RUN: weft dump k.weft --target=rocm | FileCheck %s --check-prefix=ROCM
// ROCM: // kernel twice{{$}}
// ROCM-NEXT: // rocm gfx942: 64 shared bytes
// ROCM-NEXT: // {{[1-9][0-9]*}} vector and {{[1-9][0-9]*}} scalar registers; 0 and 0 spilled
// RUN: %if ptxas %{ weft dump k.weft --target=cuda --chip=sm_90 | grep -E '^// [1-9][0-9]* registers and 0 bytes of spills on sm_90' %}

// A failure leaves the old module as it was.
// RUN: cp k.weft old.weft
// RUN: not weft module a.o b.o -o k.weft 2>&1 | grep "two different kernels are exported as 'twice'"
// RUN: not weft module %build/bin/saxpy -o k.weft 2>&1 | grep 'no kernel is exported'
// RUN: not weft module k.weft -o ./k.weft 2>&1 | grep 'both an input and the output'
// RUN: not weft module a.o -o absent/k.weft 2>&1 | grep 'cannot write .*absent/k.weft'
// RUN: echo text > notes.txt && not weft module a.o notes.txt -o k.weft 2>&1 | grep 'notes.txt holds no kernels'
// RUN: cmp k.weft old.weft
// RUN: head -c 200 k.weft > short.weft && not weft dump short.weft 2>&1 | grep 'short.weft: it is truncated'
// RUN: not weft++ $OPTIONS %s -DVARIABLE -o c.o 2>&1 | grep 'exported kernel count uses a variable'

// RUN: clang -std=c99 -pedantic -Wall -Wextra -Werror %inputs/c_api.c -I%root/include %libweft -Wl,-rpath,%build/lib -o c_api
// RUN: env WEFT_DEVICE=cpu ./c_api k.weft
#include <weft/module.hpp>

void twice(std::span<int> data, short more) {
  auto& held = weft::shared<int[16]>();
  const std::size_t i = weft::global_id().x;
  if (i < 16) held[i] = more;
  weft::group::barrier();
#ifndef OTHER
  if (i < data.size()) data[i] = 2 * data[i] + held[i % 16];
#endif
}

template class weft::exported<"twice", twice>;

#ifdef VARIABLE
weft::global_variable<int> calls = 0;
template class weft::exported<"count", [] { ++*calls; }>;
#endif
