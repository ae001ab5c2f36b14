// What an ordinary program does with its heap, when --weft-stdpar has made that unified memory.
// REQUIRES: x86_64-linux
// RUN: weft++ -O1 --weft-stdpar -I%inputs --weft-targets=%one_cpu,check,cuda,vulkan,opencl,metal %s -o %t
// RUN: %on_each_device %t | FileCheck %s
// RUN: %if metal-stand-in %{ env WEFT_DEVICE=metal %t | FileCheck %s %}
// RUN: env WEFT_VULKAN_TRANSLATE_ADDRESSES=1 %on_each_device %t | FileCheck %s
// CHECK: with a unified heap
// RUN: env WEFT_DISABLE_FEATURES=unified_memory %t | FileCheck %s --check-prefix=SYSTEM
// SYSTEM: with the system's heap
// RUN: not --crash %t twice 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: was already freed
#include "require.hpp"

#include <weft/contract/unified.hpp>
#include <weft/weft.hpp>

#include <sys/wait.h>
#include <unistd.h>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <numeric>
#include <sstream>
#include <thread>

namespace {

bool is_unified(const void* block) {
  std::size_t bytes = 0;
  return weft::detail::abi::size_in_program_heap(block, &bytes);
}

bool has_heap_device() {
  weft::detail::abi::device* found = nullptr;
  weft::detail::check(weft::detail::abi::heap_device(&found));
  return found != nullptr;
}

/// Whether a block is where it should be on this device.
bool is_well_placed(const void* block) { return block != nullptr && is_unified(block) == has_heap_device(); }

/// Uses the heap before `main`, and in the last destructor after it.
struct Outermost {
  Outermost() { REQUIRE(is_well_placed(early.data())); }
  ~Outermost() {
    early.resize(5'000'000, 3);
    REQUIRE(std::ranges::count(early, 3) == 5'000'000);
  }

  std::vector<int> early = std::vector(1000, 3);
} outermost;

void kernels_use_plain_containers() {
  std::vector<std::vector<int>> rows(500);
  for (int i = 0; i < 500; ++i) rows[i].assign(i, 2);
  const auto sums = std::make_unique<int[]>(rows.size());
  const weft::queue q;
  q.for_each(rows.size(), [rows = rows.data(), sums = sums.get()](std::size_t i) {
    for (const int each : rows[i]) sums[i] += each;
  });
  q.wait();
  for (int i = 0; i < 500; ++i) REQUIRE(sums[i] == 2 * i);

  // A vector is still a host range to copies.
  const weft::page_lock lock(q, rows[400]);
  const weft::buffer copy(q, rows[400]);
  REQUIRE(q.read(copy) == rows[400]);
}

void every_function_allocates() {
  struct alignas(4096) Page {
    char bytes[4096];
  };
  REQUIRE(is_well_placed(std::make_unique<Page[]>(3).get()));
  REQUIRE(is_well_placed((std::ostringstream() << std::string(100, 'x')).str().data()));
  REQUIRE(operator new(SIZE_MAX / 2, std::nothrow) == nullptr);

  void* aligned = nullptr;
  REQUIRE(posix_memalign(&aligned, 1 << 20, 10) == 0 && reinterpret_cast<std::uintptr_t>(aligned) % (1 << 20) == 0);
  std::free(std::memset(std::malloc(700), 1, 700));
  char* const zeros = static_cast<char*>(std::calloc(7, 100));
  REQUIRE(std::count(zeros, zeros + 700, 0) == 700);
  char* const text = strndup("abcdef", 3);
  REQUIRE(std::string_view(text) == "abc");
  for (void* block : std::initializer_list<void*>{aligned, zeros, text, std::aligned_alloc(64, 128)}) {
    REQUIRE(is_well_placed(block));
    std::free(block);
  }

  int* grown = nullptr;
  for (int count = 1; count <= 3'000'000; ++count) {
    int* const moved = static_cast<int*>(std::realloc(grown, count * sizeof(int)));
    REQUIRE(moved != nullptr);
    (grown = moved)[count - 1] = count;
  }
  REQUIRE(is_well_placed(grown) && std::accumulate(grown, grown + 3'000'000, 0LL) == 3'000'001LL * 1'500'000);
  std::free(grown);
}

void the_system_uses_blocks() {
  const std::string line = std::string(100'000, 'w') + '\n';
  FILE* const file = std::tmpfile();
  REQUIRE(write(fileno(file), line.data(), line.size()) == std::ssize(line));
  REQUIRE(std::fwrite(line.data(), 1, line.size(), file) == line.size() && std::fflush(file) == 0);
  std::string again(line.size(), ' ');
  REQUIRE(pread(fileno(file), again.data(), again.size(), 0) == std::ssize(line) && again == line);

  // The C library grows one of the program's blocks, and the program frees one of the library's.
  REQUIRE(std::fseek(file, 0, SEEK_SET) == 0);
  std::size_t room = 8;
  char *own = static_cast<char*>(std::malloc(room)), *libraries = nullptr;
  REQUIRE(getline(&own, &room, file) > 0 && own == line);
  REQUIRE(getline(&libraries, &(room = 0), file) > 0 && libraries == line && !is_unified(libraries));
  std::free(own);
  std::free(libraries);
  std::fclose(file);
}

void threads_free_each_others_blocks() {
  std::vector<std::vector<std::string>> made(4);
  for (int round = 0; round < 3; ++round) {
    std::vector<std::thread> threads;
    threads.reserve(made.size());
    for (auto& strings : made)
      threads.emplace_back([&strings] {
        thread_local const std::vector<int> until_exit(100);
        for (const std::string& each : strings) REQUIRE(std::ranges::count(each, 's') == std::ssize(each));
        strings.clear();
        for (int i = 0; i < 5000; ++i) strings.emplace_back(30 + i % 700, 's');
        REQUIRE(is_well_placed(strings.back().data()) && is_well_placed(until_exit.data()));
      });
    for (std::thread& each : threads) each.join();
  }
}

/// Runs a function in a child, and returns its status.
int status_of_child(const auto& in_child, const auto& in_parent) {
  const pid_t child = fork();
  if (child == 0) {
    in_child();
    std::exit(EXIT_SUCCESS);
  }
  in_parent();
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  return status;
}

void a_child_has_its_own_heap() {
  std::vector<std::vector<int>> arrays;
  for (const int count : {5, 50'000, 3'000'000}) arrays.emplace_back(count, 1);
  const auto set_all = [&](int before, int after) {
    for (std::vector<int>& each : arrays) {
      REQUIRE(std::ranges::count(each, before) == std::ssize(each));
      std::ranges::fill(each, after);
    }
  };
  int pipe_ends[2];
  REQUIRE(pipe(pipe_ends) == 0);
  const auto in_child = [&] {
    char go = 0;
    REQUIRE(read(pipe_ends[0], &go, 1) == 1 && !has_heap_device());
    set_all(1, 3);
    arrays.assign(10, std::vector(10'000, 3));
    REQUIRE(status_of_child([&] { set_all(3, 4); }, [] {}) == 0);
  };
  REQUIRE(status_of_child(in_child, [&] {
            set_all(1, 2);
            REQUIRE(write(pipe_ends[1], "", 1) == 1);
          }) == 0);
  set_all(2, 0);

  // A child's `exit` still flushes its files and passes on its status.
  FILE* const file = std::tmpfile();
  const int status = status_of_child([&] { std::exit(std::fputc(7, file)); }, [] {});
  REQUIRE(std::fseek(file, 0, SEEK_SET) == 0);
  REQUIRE(WIFEXITED(status) && WEXITSTATUS(status) == 7 && std::fgetc(file) == 7);
  std::fclose(file);
}

void a_full_device_leaves_the_rest_to_the_system() {
  const std::uint64_t bytes = weft::device().limits().memory_bytes;
  if (weft::device().target() != weft::target::metal || bytes > std::uint64_t{2} << 30) return;
  const auto large = std::make_unique_for_overwrite<char[]>(bytes);
  REQUIRE(!is_unified(large.get()) && is_unified(std::make_unique<int>().get()));
}

}  // namespace

int main(int count, char** /*arguments*/) {
  if (void* volatile block = std::malloc(1); count > 1) {
    std::free(block);
    std::free(block);  // NOLINT(clang-analyzer-unix.Malloc): the mistake is planted
  }
  const bool has_unified_memory = weft::device().has(weft::feature::unified_memory);
  REQUIRE(has_heap_device() == has_unified_memory);
  every_function_allocates();
  the_system_uses_blocks();
  threads_free_each_others_blocks();
  a_child_has_its_own_heap();
  if (has_unified_memory) {
    kernels_use_plain_containers();
    a_full_device_leaves_the_rest_to_the_system();
  }
  std::printf("passed on %s with %s heap\n", weft::device().name().c_str(),
              has_unified_memory ? "a unified" : "the system's");
}
