// Launches of programs that are written here as the compiler would write them.
#include "contract/programs/webgpu.hpp"
#include "runtime/core/message.hpp"
#include "runtime/memory/memory_pool.hpp"
#include "tests/runtime/webgpu_fixture.hpp"

#include <gmock/gmock.h>

#include <list>

namespace weft::runtime::webgpu {
namespace {

using Access = image::WebGpuProgram::Access;
using Slot = image::WebGpuProgram::Slot;
using Words = std::vector<std::uint32_t>;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::size_t own_chunk_bytes = MemoryPool::chunk_bytes / 4;

constexpr std::uint32_t bit(Access access) { return 1U << static_cast<int>(access); }

std::string input(std::size_t offset) { return concat("inputs[", offset / 16, "][", offset / 4 % 4, "]"); }

class WebGpuLaunch : public WebGpuTest {
 protected:
  MemoryPool& pool() {
    const backend::Description described = device().describe();
    if (!pool_)
      pool_.emplace(device(), "webgpu:0", described.limits.memory_bytes, described.alignment, described.buffer_limit);
    return *pool_;
  }

  /// Returns the last word of a new buffer.
  Address word_in(std::size_t bytes, std::uint32_t value) {
    const Address word = buffers_.emplace_back(pool().allocate(bytes)) + bytes - 4;
    stream->write(word, std::as_bytes(std::span(&value, 1)));
    return word;
  }

  void TearDown() override {
    WebGpuTest::TearDown();
    if (!pool_) return;
    for (const Address buffer : buffers_) pool().deallocate(buffer);
    pool().trim_to(0);
  }

  void launch(const std::vector<Slot>& slots, const std::string& body, const std::vector<Address>& arguments,
              const std::array<std::uint32_t, 3>& groups = {1, 1, 1}) {
    const image::WebGpuProgram code{concat("fn kernel(thread: u32, group: vec3u) {", body, "}"), "", slots};
    const auto bytes = static_cast<std::uint32_t>(std::span(arguments).size_bytes());
    image::Kernel& kernel = kernels_.emplace_back(image::Kernel{"sample", bytes, 8, {{}}});
    kernel.variants.front().code = image::encode_program(code);
    programs_.push_back(device().load(kernel, kernel.variants.front()));
    stream->launch({.program = programs_.back().get(),
                    .groups = groups,
                    .group_size = {1, 1, 1},
                    .arguments = arguments.data(),
                    .context = {},
                    .argument_bytes = bytes,
                    .buffers = &pool()});
  }

  /// Adds 1 to the word of each address that is not null, each through a slot of its own.
  void increment(const std::vector<Address>& addresses) {
    std::vector<Slot> slots;
    std::string body;
    for (std::uint32_t i = 0; i < addresses.size(); ++i) {
      slots.push_back({Slot::Kind::argument, i * 8, bit(Access::load) | bit(Access::store)});
      const std::size_t offset = image::webgpu_inputs::arguments(addresses.size()) + slots.back().offset;
      body += concat("if ", input(offset + 4), " != 0u { store_", i, "(", input(offset), ", load_", i, "(",
                     input(offset), ") + 1u); }");
    }
    launch(slots, body, addresses);
  }

  Words words_at(const std::vector<Address>& addresses) {
    Words words;
    for (const Address address : addresses) words.push_back(read<std::uint32_t>(address, 1).front());
    return words;
  }

 private:
  std::optional<MemoryPool> pool_;
  std::vector<Address> buffers_;
  std::list<image::Kernel> kernels_;
  std::vector<std::unique_ptr<backend::Program>> programs_;
};

TEST_F(WebGpuLaunch, HasTheDefaultLimitsAtBaseline) {
  const device_limits limits = device().describe().limits;
  EXPECT_EQ(limits.max_group_threads, 256U);
  EXPECT_EQ(limits.max_shared_bytes, 16384U);
  EXPECT_EQ(limits.subgroup_size, 1U);
}

TEST_F(WebGpuLaunch, TakesAliasedAndNullArguments) {
  const Address a = word_in(4, 10), b = word_in(1000, 20);
  increment({a, 0, b, a, 0});
  EXPECT_EQ(words_at({a, b}), (Words{12, 21}));
}

TEST_F(WebGpuLaunch, TakesMoreBuffersThanBindings) {
  std::vector<Address> words(20);
  for (std::uint32_t i = 0; i < words.size(); ++i) words[i] = word_in(i % 2 == 0 ? own_chunk_bytes : 100, i);
  increment(words);
  for (std::uint32_t i = 0; const std::uint32_t word : words_at(words)) EXPECT_EQ(word, ++i);
}

TEST_F(WebGpuLaunch, FollowsStoredPointersIntoMoreChunksThanBindings) {
  std::vector<Address> words(18);
  for (std::uint32_t i = 0; i < words.size(); ++i) words[i] = word_in(i % 9 != 0 ? own_chunk_bytes : 100, i);
  const Address table = word_in(words.size() * 8, 0) + 4 - words.size() * 8;
  stream->upload(table, words.data(), words.size() * 8);
  launch({{Slot::Kind::argument, 0, bit(Access::load2)}, {Slot::Kind::any, 0, bit(Access::add)}},
         concat("let stored = load2_0(", input(image::webgpu_inputs::arguments(2)),
                " + group.x * 8u); add_1(stored.y, stored.x, 1u);"),
         {table}, {18, 1, 1});
  for (std::uint32_t i = 0; const std::uint32_t word : words_at(words)) EXPECT_EQ(word, ++i);
}

TEST_F(WebGpuLaunch, RunsEachGroupOfALongGridOnce) {
  for (const std::array<std::uint32_t, 3> groups : {std::array{65'537U, 1U, 1U}, {65'537, 2, 1}, {1, 1, 65'537}}) {
    const std::size_t count = std::size_t{groups[0]} * groups[1] * groups[2], spare = 4;
    const Address counts = word_in((count + spare) * 4, 0) + 4 - (count + spare) * 4;
    stream->fill(counts, count * 4, std::array<std::byte, 1>{});
    constexpr std::size_t first = offsetof(image::DispatchContext, first_group);
    launch({{Slot::Kind::argument, 0, bit(Access::add)}},
           concat("let at = group + vec3u(", input(first), ", ", input(first + 4), ", ", input(first + 8), "); add_0(",
                  input(image::webgpu_inputs::arguments(1)), " + (at.x + at.y * 65537u + at.z) * 4u, 1u);"),
           {counts}, groups);
    Words expected(count, 1);
    expected.resize(count + spare);
    EXPECT_TRUE(read<std::uint32_t>(counts, count + spare) == expected) << concat(groups);
  }
}

TEST_F(WebGpuLaunch, ManySubmissionsMayQueueBehindALongKernel) {
  const Address word = word_in(4, 0), block = word_in(32 << 10, 0) + 4 - (32 << 10);
  launch({{Slot::Kind::argument, 0, bit(Access::store)}},
         concat("var state = 1u; for (var i = 0u; i < 20000000u; i++) { state = state * state + i; } store_0(",
                input(image::webgpu_inputs::arguments(1)), ", state);"),
         {word});
  Words seen(600), expected;
  std::list<Words> blocks;
  for (std::uint32_t i = 0; i < seen.size(); ++i) {
    // An upload of this size ends a submission.
    stream->upload(block, blocks.emplace_back(8 << 10, i).data(), 32 << 10);
    stream->download(&seen[i], block, 4);
    expected.push_back(i);
  }
  stream->finish();
  EXPECT_EQ(seen, expected);
}

TEST_F(WebGpuLaunch, ABufferMayFillABindingAndNoMore) {
  constexpr std::size_t limit = 128 << 20;
  EXPECT_THAT([&] { pool().allocate(limit + 1); }, ThrowsMessage<error>(HasSubstr("maxStorageBufferBindingSize")));
  const Address last = word_in(limit, 1);
  increment({last});
  EXPECT_EQ(words_at({last}), Words{2});
}

TEST_F(WebGpuLaunch, BuffersThatFitNoBindingsNameTheLimits) {
  std::vector<Address> words(9);
  for (Address& word : words) word = pool().allocate(65 << 20);
  EXPECT_THAT([&] { increment(words); }, ThrowsMessage<error>(HasSubstr("maxStorageBuffersPerShaderStage is 8")));
  for (const Address word : words) pool().deallocate(word);
}

TEST_F(WebGpuLaunch, ARefusedShaderGivesItsLogAndSparesTheDevice) {
  EXPECT_THAT([&] { launch({}, "let x = undeclared;", {0}); }, ThrowsMessage<error>(HasSubstr("undeclared")));
  const Address word = word_in(4, 1);
  increment({word});
  EXPECT_EQ(words_at({word}), Words{2});
}

}  // namespace
}  // namespace weft::runtime::webgpu
