// Each file's launches of a header's kernel have that file's targets and flags, whatever the order of linking.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: for level in -O0 -O2; do \
// RUN:   weft++ $level -fPIC -DLIBRARY -DVALUE=1 --weft-targets=cpu -c %s -o library.o && \
// RUN:   weft++ $level -DVALUE=2 --weft-targets=check -c %s -o main.o && weft++ -shared library.o -o libshared.so || exit 1; \
// RUN:   for inputs in 'library.o main.o' 'main.o library.o' 'main.o -L. -lshared'; do \
// RUN:     weft++ $inputs -o program && ./program | FileCheck %s || exit 1; done; done
// CHECK: library 1 1 1, main 2 2 2, calls 2
#include <weft/weft.hpp>

#include <array>
#include <cstdio>
#include <functional>

#ifndef VALUE
#define VALUE 0
#endif

inline void store(int* out) { *out = VALUE; }

inline int launch_store(const weft::queue& q) {
  weft::buffer<int> out(q, 1);
  q.launch<store>(weft::threads(1, 1), out);
  return q.read(out)[0];
}

// A function that leads to a launch still has one copy of its variables.
inline int counted_launch(const weft::queue& q, int*& counter) {
  static int calls = 0;
  counter = &++calls;
  return launch_store(q);
}

template <class T> struct Launcher {
  explicit Launcher(const weft::queue& q) : value(launch_store(q)) {}
  T value;
};

int launches_in_library(std::array<int, 3>& values);

static int launch_in_three_ways(const char* device, std::array<int, 3>& values) {
  const weft::queue q{weft::device(device)};
  int* calls = nullptr;
  values = {counted_launch(q, calls), Launcher<int>(q).value, std::function(launch_store)(q)};
  return *calls;
}

#ifdef LIBRARY
template struct Launcher<int>;

int launches_in_library(std::array<int, 3>& values) { return launch_in_three_ways("cpu", values); }
#else
int main() {
  std::array<int, 3> theirs = {}, own = {};
  launches_in_library(theirs);
  const int calls = launch_in_three_ways("check", own);
  std::printf("library %d %d %d, main %d %d %d, calls %d\n", theirs[0], theirs[1], theirs[2], own[0], own[1], own[2],
              calls);
}
#endif
