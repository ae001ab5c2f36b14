// RUN: rm -rf %t && mkdir -p "%t/é x" && cd "%t/é x"
// RUN: weft++ -O1 %s -o program
// RUN: for device in $(weft devices | sed -n 's/^\([a-z]*\(:[0-9]*\)\{0,1\}\): .*/\1/p'); do \
// RUN:   env WEFT_DEVICE=$device WEFT_TRACE="$PWD/trace.json" ./program 2> summary || exit 1; \
// RUN:   python3 %inputs/read_trace.py trace.json $device | cat - summary | FileCheck %s || exit 1; done
// CHECK: 1 copy from the host, 4000 bytes
// CHECK: 1503 lambda at {{.*}}"é".cpp:1, 4 x 1 x 1 groups
// CHECK: 1 copy to the host, 4000 bytes
// CHECK: the trace is in {{.*}}é x/trace.json
// CHECK: calls
// CHECK: 1503 {{.*}}lambda at {{.*}}"é".cpp:1

// RUN: env WEFT_TRACE='rank-%%p.json' ./program && ls rank-[0-9]*.json
// RUN: not env WEFT_TRACE=absent/trace.json ./program 2>&1 | grep 'cannot write the trace absent/trace.json'
#include <weft/weft.hpp>

#include <cstdio>

#line 1 "\"é\".cpp"
constexpr auto add_two = [](std::span<int> data) { data[weft::global_id().x] += 2; };

int main() try {
  const weft::queue q;
  weft::buffer data(q, std::vector(1000, 0));
  const weft::graph thrice(q, [&] {
    for (int i = 0; i < 3; ++i) q.launch(weft::threads(1000, 250), add_two, data);
  });
  for (int i = 0; i < 501; ++i) thrice.replay();
  return q.read(data)[999] == 3006 ? 0 : 1;
} catch (const weft::error& failure) {
  std::fputs(failure.what(), stderr);
  return 1;
}
