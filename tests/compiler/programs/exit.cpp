// What works while a process exits, and the status that a failure gives it.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: weft++ -O1 %s -o program
// RUN: for device in $(weft devices | sed -n 's/^\([a-z]*\(:[0-9]*\)\{0,1\}\): .*/\1/p'); do \
// RUN:   for way in return exit static failing caught read; do \
// RUN:     status=0; env WEFT_DEVICE=$device ./program $way 2>&1 || status=$?; echo "$way: $status"; \
// RUN:   done | FileCheck %s --implicit-check-not=weft: || exit 1; done
// CHECK: weft: a queue was destroyed with an unreported failure: {{.*}}i != 5
// CHECK-NEXT: return: 1
// CHECK-NEXT: weft: the program ended with an unreported failure: {{.*}}i != 5
// CHECK-NEXT: exit: 1
// CHECK-NEXT: weft: a queue was destroyed with an unreported failure: {{.*}}i != 5
// CHECK-NEXT: static: 1
// CHECK-NEXT: weft: the program ended with an unreported failure: {{.*}}i != 5
// CHECK-NEXT: failing: 3
// CHECK-NEXT: a destructor caught {{.*}}i != 5
// CHECK-NEXT: caught: 0
// CHECK-NEXT: a handler read 7
// CHECK-NEXT: a destructor read 49
// CHECK-NEXT: read: 0

// RUN: weft++ -O1 --weft-static-runtime %s -o alone
// RUN: not ./alone exit 2>&1 | grep 'unreported failure'
// RUN: for device in $(weft devices | sed -n 's/^\([a-z]*\(:[0-9]*\)\{0,1\}\): .*/\1/p'); do \
// RUN:   env WEFT_DEVICE=$device ./alone read > output && grep 'a destructor read 49' output || exit 1; done
#include <weft/weft.hpp>

#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string_view>

namespace {

/// Older than any driver.
struct Journal {
  ~Journal() {
    if (entries.empty()) return;
    try {
      q->for_each(1, [first = entries.data()](std::size_t) { *first *= *first; });  // Its first launch.
      std::printf("a destructor read %d\n", q->read(entries)[0]);
    } catch (const weft::error& failure) {
      std::printf("a destructor caught %s\n", failure.what());
    }
  }

  std::optional<weft::queue> q;
  weft::buffer<int> entries;
} journal;

void fail(const weft::queue& q) {
  q.for_each(100, [](std::size_t i) { assert(i != 5); });
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::string_view way = argv[1];
  if (way == "read") std::atexit([] { std::printf("a handler read %d\n", journal.q->read(journal.entries)[0]); });
  const weft::queue q;
  if (way != "read") fail(q);
  if (way == "exit") std::exit(0);
  if (way == "failing") {
    const weft::event done = q.record();
    while (!done.ready()) continue;  // A program that is failing anyway waits only briefly.
    std::exit(3);
  }
  if (way != "return") journal.q = q;
  if (way == "read" || way == "caught") {
    journal.entries = weft::buffer<int>(q, 16);
    q.fill(journal.entries, 7);
  }
}
