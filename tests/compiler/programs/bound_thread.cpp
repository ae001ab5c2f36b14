// The cpu device has all of the process's cores, even if OpenMP or the program has bound the calling thread to one.
// REQUIRES: x86_64-linux, g++
// RUN: weft++ --weft-targets=x86-64 %s -Wl,--no-as-needed -l:libgomp.so.1 -o %t
// RUN: %t > %t.all && env OMP_PROC_BIND=true %t | diff %t.all - && %t from a bound thread | diff %t.all -
// RUN: env OMP_PROC_BIND=true taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" %t | grep -x '1 compute units, 1 cores'
#include <weft/weft.hpp>

#include <sched.h>

#include <cstdio>
#include <filesystem>
#include <thread>

namespace {

void count_cores() {
  const weft::queue q(weft::device("cpu"));
  weft::buffer<int> out(q, 1 << 22);
  q.for_each(out.size(), [out = out.data()](std::size_t i) { out[i] = 1; });
  q.wait();
  // A new thread frees itself a moment after it starts.
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  int most = 0;
  for (const std::filesystem::path& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    const int id = std::stoi(thread.filename());
    cpu_set_t cores{};
    sched_getaffinity(id, sizeof cores, &cores);
    if (id != getpid()) most = std::max(most, CPU_COUNT(&cores));
  }
  std::printf("%u compute units, %d cores\n", q.device().limits().compute_units, most);
}

}  // namespace

int main(int count, char** /*arguments*/) {
  if (count == 1) return count_cores(), 0;
  std::thread([] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    count_cores();
  }).join();
}
