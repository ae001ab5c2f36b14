// A kernel reads variables that another compiler's file defines, and constants before and after their initialisers run.
// REQUIRES: x86_64-linux
// RUN: clang++ -fPIE -DOTHER -c %s -o %t.other.o
// RUN: weft++ --weft-targets=cpu -O2 %s %t.other.o -o %t && WEFT_DEVICE=cpu %t | FileCheck %s
#include <cstdio>
#include <cstdlib>

struct Table {
  explicit Table(int first) {
    for (int& item : items) item = first++;
  }
  int items[1000];
};
extern const Table foreign;
extern int scale;
extern const char* greeting;

#ifdef OTHER
const Table foreign(std::atoi("100"));
int scale = 2;
const char* greeting = "hello";
int chosen = 50;
#else
#include <weft/weft.hpp>

[[gnu::weak]] int chosen = 1;
extern const Table own;

int show() {
  const weft::queue q;
  weft::buffer<int> out(q, 3);
  q.for_each(1, [out = out.data()](std::size_t i) {
    out[0] = own.items[i + 1];
    out[1] = foreign.items[i + 1];
    out[2] = scale * chosen + greeting[i + 1] - 'e';
  });
  const auto got = q.read(out);
  return std::printf("%d %d %d\n", got[0], got[1], got[2]);
}

// CHECK: 0 0 100
const int early = show();
const Table own(static_cast<int>(std::strtol("10", nullptr, 10)));

int main() {
  // CHECK-NEXT: 11 101 100
  show();
  scale = 3;
  // CHECK-NEXT: 11 101 150
  show();
}
#endif
