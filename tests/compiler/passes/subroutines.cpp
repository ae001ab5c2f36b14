// Functions that take pointers become subroutines where inlining would multiply them, so output grows with the source.
// RUN: weft++ %s -DDEPTH=20 -c -o %t.20.o --weft-targets=cuda
// RUN: weft++ %s -DDEPTH=80 -c -o %t.80.o --weft-targets=cuda
// RUN: test $(weft dump %t.80.o | wc -l) -lt $((5 * $(weft dump %t.20.o | wc -l)))
// RUN: weft++ %s -DDEPTH=20 -o %t --weft-targets=cpu
// RUN: env WEFT_DEVICE=cpu %t
#include <weft/weft.hpp>

#ifndef DEPTH
#define DEPTH 20
#endif

struct State {
  unsigned words[4];
};

template <int Depth> unsigned stir(State& state, unsigned x) {
  if constexpr (Depth == 0) {
    return state.words[x % 4] += (x ^ x >> 15) * 0x2c1b3c6dU;
  } else {
    State own{{x, Depth, state.words[x % 4], 1}};
    const unsigned first = stir<Depth - 1>(x % 3 == 0 ? own : state, x * 3 + Depth);
    return first % 8 == 0 ? stir<Depth - 1>(own, first / 8) ^ x : first + own.words[first % 4];
  }
}

unsigned digest(unsigned seed) {
  State state{{seed, 2, 3, 4}};
  const unsigned result = stir<DEPTH>(state, seed);
  return result ^ state.words[result % 4];
}

int main() {
  const weft::queue q;
  weft::buffer<unsigned> out(q, 200);
  q.for_each(out.size(), [out = out.data()](std::size_t i) { out[i] = digest(i); });
  const std::vector<unsigned> found = q.read(out);
  for (unsigned i = 0; i < found.size(); ++i)
    if (found[i] != digest(i)) return 1;
}
