// A winner is remembered on disk, by device and by the kernels' content.
// RUN: rm -rf %t && mkdir -p "%t/déjà vu" && cd %t && export WEFT_CACHE_DIR=
// RUN: weft++ -O1 --weft-targets=cpu -DSTEP=1 %s -o one && weft++ -O1 --weft-targets=cpu -DSTEP=2 %s -o two
// RUN: export WEFT_CACHE_DIR="%t/déjà vu" WEFT_DEVICE=cpu
// RUN: gives() { test "$("${@:2}")" = "$1"; }
// RUN: gives "first_that_fits 0 1" env WEFT_TUNING=0 ./one
// RUN: WEFT_TUNING=off not ./one 2>&1 | grep -q "WEFT_TUNING is 'off'"
// RUN: gives "timed 1 1" ./one && gives "remembered 1 1" ./one && gives "timed 1 2" ./two
//
// A damaged file is ignored, and processes that replace it at once leave a whole one.
// RUN: find "$WEFT_CACHE_DIR" -type f -exec truncate -s -3 {} + && gives "timed 1 2" ./two
// RUN: for i in 1 2 3 4; do ./one > out.$i & done; wait; test "$(cat out.* | grep -c ' 1 1$')" = 4
// RUN: gives "remembered 1 1" ./one
#include <weft/weft.hpp>

#include <cstdio>

#ifndef STEP
#define STEP 1
#endif

// The first candidate does a million times the work.
template <unsigned Turns> void count(unsigned* counter) {
  for (unsigned turn = 0; turn < Turns; ++turn) *static_cast<volatile unsigned*>(counter + 1) = turn;
  *counter += STEP;
}

int main() try {
  const weft::queue q;
  weft::buffer counter(q, std::vector{0U, 0U});
  const weft::tuning_choice choice = weft::launch_fastest(q, {}, weft::candidate<count<20'000'000>>({1, 1}, counter),
                                                          weft::candidate<count<20>>({1, 1}, counter));
  constexpr const char* reasons[] = {"timed", "remembered", "first_that_fits"};
  std::printf("%s %zu %u\n", reasons[static_cast<int>(choice.why)], choice.index, q.read(counter)[0]);
} catch (const weft::error& problem) {
  std::fputs(problem.what(), stderr);
  return 1;
}
