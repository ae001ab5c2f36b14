// Planted mistakes, which show that the stand-in is strict.
#include "contract/programs/rocm.hpp"
#include "runtime/backends/rocm/driver.hpp"
#include "tests/drivers/kernels_in.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

namespace weft::runtime::rocm {
namespace {

/// The code of `sum_in_groups`, whose groups are 16 x 4 and which has static shared memory.
std::string code_for(const std::string& chip) {
  for (const image::Kernel& kernel : weft_test::kernels_in("/proc/self/exe"))
    if (kernel.name.find("sum_in_groups") != std::string::npos)
      return std::ranges::find(kernel.variants, chip, &image::Variant::architecture)->code;
  return "";
}

/// Everything that a launch needs, on device 0.
struct Session {
  Session() {
    hip.init(0);
    hip.create_stream(&stream, Driver::stream_non_blocking, 0);
    hip.create_event(&event, Driver::event_default);
    hip.allocate(&memory, 4096);
    block[0] = memory;
    hip.load_module(&module, code_for("gfx9-4-generic").data());
    hip.module_function(&function, module, image::entry_symbol);
  }

  void launch(unsigned groups_x, unsigned groups_y, unsigned size_x, unsigned size_y, unsigned shared_bytes = 0) {
    void* parameters[] = {&block, &context};
    hip.launch(function, groups_x, groups_y, 1, size_x, size_y, 1, shared_bytes, stream, parameters, nullptr);
  }

  const Driver hip = Driver::open();
  StreamHandle stream = nullptr;
  EventHandle event = nullptr;
  DevicePointer memory = 0;
  ModuleHandle module = nullptr;
  FunctionHandle function = nullptr;
  std::array<DevicePointer, 4> block = {};
  image::RocmContext context = {.dispatch = {.launch = {}, .first_group = {}, .group_count = {4, 1, 1}},
                                .group_size = {16, 4, 1}};
};

struct Mistake {
  const char* complaint;
  void (*make)(Session&);
};

constexpr Mistake mistakes[] = {
    {"no such stream", [](Session& s) { s.hip.fill_8(s.memory, 0, 1, nullptr); }},
    {"no such event",
     [](Session& s) {
       s.hip.destroy_event(s.event);
       s.hip.record_event(s.event, s.stream);
     }},
    {"not of the current device",
     [](Session& s) {
       s.hip.set_current_context(1);
       s.launch(4, 1, 16, 4);
     }},
    {"null stream", [](Session& s) { s.hip.create_stream(&s.stream, 0, 0); }},
    {"never recorded", [](Session& s) { s.hip.stream_wait(s.stream, s.event, 0); }},
    {"in no allocation", [](Session& s) { s.hip.fill_32(s.memory, 0, 4096, s.stream); }},
    {"not aligned", [](Session& s) { s.hip.fill_16(s.memory + 1, 0, 1, s.stream); }},
    {"ranges overlap", [](Session& s) { s.hip.copy(s.memory, s.memory + 4, 8, s.stream); }},
    {"starts no allocation", [](Session& s) { s.hip.free(s.memory + 256); }},
    {"not ELF", [](Session& s) { s.hip.load_module(&s.module, ".version 7.8"); }},
    {"does not run on gfx942", [](Session& s) { s.hip.load_module(&s.module, code_for("gfx90a").data()); }},
    {"no kernel other", [](Session& s) { s.hip.module_function(&s.function, s.module, "other"); }},
    {"grid is empty", [](Session& s) { s.launch(0, 1, 16, 4); }},
    {"too many groups", [](Session& s) { s.launch(1, 70'000, 16, 4); }},
    {"too many threads", [](Session& s) { s.launch(1U << 28, 1, 16, 4); }},
    {"larger than the kernel's bound", [](Session& s) { s.launch(4, 1, 32, 4); }},
    {"size that the kernel requires", [](Session& s) { s.launch(4, 1, 4, 16); }},
    {"too much shared memory", [](Session& s) { s.launch(4, 1, 16, 4, 64 << 10); }},
    {"more shared memory than it has",
     [](Session& s) {
       s.context.dispatch.launch.dynamic_shared_bytes = 128;
       s.launch(4, 1, 16, 4);
     }},
    {"outside its launch", [](Session& s) { s.launch(5, 1, 16, 4); }},
    {"dispatches of a launch overlap",
     [](Session& s) {
       s.launch(2, 1, 16, 4);
       s.launch(2, 1, 16, 4);
     }},
};

void make_in_a_new_session(const Mistake& mistake) {
  Session session;
  mistake.make(session);
}

TEST(HipStandIn, RejectsEachPlantedMistake) {
  for (const Mistake& mistake : mistakes)
    EXPECT_DEATH(make_in_a_new_session(mistake), std::string("HIP stand-in: .*") + mistake.complaint);
}

}  // namespace
}  // namespace weft::runtime::rocm
