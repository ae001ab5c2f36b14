// A program's own `operator new`, or a sanitizer's, wins over that of --weft-stdpar.
// REQUIRES: x86_64-linux
// RUN: weft++ -O1 --weft-stdpar -I%inputs -DREPLACED %s -o %t && env WEFT_DEVICE=cpu %t
// RUN: %if full %{ weft++ -O1 --weft-stdpar -I%inputs -fsanitize=address %s -o %t && env WEFT_DEVICE=cpu %t %}
#include "require.hpp"

#include <weft/contract/unified.hpp>

#include <cstdlib>
#include <thread>

#ifdef REPLACED
int calls = 0;

void* operator new(std::size_t bytes) {
  ++calls;
  return std::malloc(bytes);
}

void operator delete(void* block) noexcept {
  --calls;
  std::free(block);
}
#endif

int main() {
  std::thread([] {}).join();
  int* const volatile numbers = new int[10];
  std::size_t bytes = 0;
  const bool is_unified = weft::detail::abi::size_in_program_heap(numbers, &bytes);
#ifdef REPLACED
  // Its `malloc` still gives unified memory, and the other operators call its own.
  const int before = calls;
  delete[] numbers;
  REQUIRE(is_unified && calls == before - 1);
#else
  delete[] numbers;
  REQUIRE(!is_unified);
#endif
}
