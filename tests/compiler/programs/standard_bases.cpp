// Kernels use classes that derive from the standard library's, some of whose members are out of line.
// REQUIRES: x86_64-linux
// RUN: weft++ --weft-targets=cpu %s -o %t && WEFT_DEVICE=cpu %t | FileCheck %s
// RUN: weft++ --weft-targets=check -stdlib=libc++ %s -o %t && WEFT_DEVICE=check %t | FileCheck %s
// CHECK: 1 1 y{{$}}
#include <weft/weft.hpp>

#include <cstdio>
#include <exception>
#include <memory>
#include <memory_resource>

struct Counting final : std::pmr::memory_resource {
  void* do_allocate(std::size_t bytes, std::size_t /*alignment*/) override { return operator new(bytes); }
  void do_deallocate(void* block, std::size_t /*bytes*/, std::size_t /*alignment*/) override {
    operator delete(block);
    ++freed;
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
  int freed = 0;
};

struct Problem final : std::exception {
  const char* what() const noexcept override { return "yes"; }
};

int main() {
  const weft::queue q;
  weft::buffer<int> out(q, 3);
  q.for_each(1, [out = out.data()](std::size_t i) {
    Counting resource;
    std::weak_ptr<int> watcher = std::allocate_shared<int>(std::pmr::polymorphic_allocator<int>(&resource), 5);
    out[0] = watcher.expired() && resource.freed == 0 ? 1 : 0;
    watcher.reset();
    out[1] = resource.freed;
    out[2] = static_cast<unsigned char>(Problem().what()[i]);
  });
  const auto got = q.read(out);
  std::printf("%d %d %c\n", got[0], got[1], got[2]);
}
