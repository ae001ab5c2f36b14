// Opens and closes a library with kernels twice, while its own buffer lives on.
#include <weft/weft.hpp>

#include <dlfcn.h>

int main(int /*argc*/, char** argv) {
  const weft::queue q;
  weft::buffer values(q, std::vector<int>(10));
  for (int round = 0; round < 2; ++round) {
    void* const library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    void* const function = dlsym(library, "_Z22add_squares_in_libraryRKN4weft5queueESt4spanIiLm18446744073709551615EE");
    reinterpret_cast<void (*)(const weft::queue&, std::span<int>)>(function)(q, values);
    dlclose(library);
  }
  return q.read(values)[9] == 2 * 81 ? 0 : 1;
}
