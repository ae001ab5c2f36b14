// A library that is loaded again at the same address does not get its old constants.
// REQUIRES: x86_64-linux
// RUN: weft++ --weft-targets=cpu -DLIBRARY -shared -fPIC %s -o %t.so
// RUN: clang++ %s -o %t && WEFT_DEVICE=cpu %t %t.so | FileCheck %s
#include <dlfcn.h>
#include <cstdio>
#include <cstdlib>

#ifdef LIBRARY
#include <weft/weft.hpp>

struct Table {
  Table() {
    for (int& item : items) item = std::atoi(std::getenv("ITEM"));
  }
  int items[1000];
};
static const Table table;

extern "C" int read_item() {
  const weft::queue q;
  weft::buffer<int> out(q, 1);
  q.for_each(1, [out = out.data()](std::size_t i) { *out = table.items[i]; });
  return q.read(out)[0];
}
#else
// CHECK: 1
// CHECK-NEXT: 2
int main(int /*count*/, char** arguments) {
  for (const char* item : (const char*[]){"1", "2"}) {
    setenv("ITEM", item, 1);
    void* const library = dlopen(arguments[1], RTLD_NOW);
    std::printf("%d\n", reinterpret_cast<int (*)()>(dlsym(library, "read_item"))());
    dlclose(library);
  }
}
#endif
