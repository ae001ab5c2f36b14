// Options that change how Clang makes calls through pointers do not change what a kernel computes.
// REQUIRES: x86_64-linux
// RUN: weft++ --weft-targets=check -O1 -fsanitize=function -fsanitize-trap=function -fstrict-vtable-pointers \
// RUN:   -fdiscard-value-names %s -o %t && WEFT_DEVICE=check %t | FileCheck %s
// RUN: weft++ --weft-targets=cpu -O1 -flto -fuse-ld=lld -fvisibility=hidden -fvirtual-function-elimination -fno-rtti \
// RUN:   %s -o %t && WEFT_DEVICE=cpu %t | FileCheck %s
// CHECK: 705 1106 0{{$}}
#include <weft/weft.hpp>

#include <cstdio>

struct Base {
  virtual Base* self() { return this; }
  int value = 5;
};
struct Derived : virtual Base {
  Derived() { value = 6; }
  Derived* self() override { return this; }
};

int doubled(int x) { return 2 * x + 7; }
int squared(int x) { return x * x + 10; }
[[gnu::weak]] int undefined(int);

int main() {
  const weft::queue q;
  weft::buffer<int> out(q, 3);
  q.for_each(2, [out = out.data(), member = &Base::self](std::size_t i) {
    Base base;
    Derived derived;
    Base* const object = i == 0 ? &base : &derived;
    out[i] = (i == 0 ? doubled : squared)(static_cast<int>(i)) * 100 + (object->*member)()->self()->value;
    if (i == 0) out[2] = undefined != nullptr ? 1 : 0;
  });
  const auto got = q.read(out);
  std::printf("%d %d %d\n", got[0], got[1], got[2]);
}
