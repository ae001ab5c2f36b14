// Runs each case with the real instruction and with its lowering.
#include "table.hpp"

#include <vector>

extern "C" void native_table(const Entry**);
extern "C" void weft_kernel(const Entry**);

int main() {
  Random random(1);
  std::vector<State> states(3000);
  for (State& state : states) state = any_state(random);
  const Entry *native = nullptr, *lowered = nullptr;
  native_table(&native);
  weft_kernel(&lowered);
  int cases = 0, wrong = 0;
  for (; native[cases].run != nullptr; ++cases) {
    wrong += !std::ranges::all_of(states, [&](State wanted) {
      State got = wanted;
      native[cases].run(wanted);
      lowered[cases].run(got);
      return agrees(native[cases].description, got, wanted);
    });
  }
  std::printf("%d of %d cases are wrong\n", wrong, cases);
  return wrong == 0 && cases > 0 ? 0 : 1;
}
