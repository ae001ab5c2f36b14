#include "contract/kernel.hpp"
#include "contract/programs/cpu.hpp"

#include <gtest/gtest.h>

#include <cstring>

namespace weft::image {
namespace {

constexpr std::size_t version_offset = 8;

Kernel sample(std::string name = "scale") {
  Variant variant;
  variant.target = "cuda";
  variant.architecture = "sm_70";
  variant.min_version = 700;
  variant.features = 5;
  variant.fixed_group_size = {8, 4, 2};
  variant.shared_bytes = 64;
  variant.launch_shared_bytes = 32;
  variant.private_bytes = 16;
  variant.takes_context = variant.can_fail = true;
  variant.resources = {{.offset = 8, .dereferenced = true, .guards = {{.offset = 16, .bytes = 8}}}};
  variant.dynamic_shared_accesses = {{{.offset = 4, .bytes = 4}}, {}};
  variant.texts = {"first", ""};
  variant.code = std::string("co\0de", 5);
  Variant refused;
  refused.target = "metal";
  refused.refusal = "it uses double";
  return {.name = std::move(name),
          .argument_bytes = 24,
          .argument_alignment = 8,
          .variants = {variant, refused},
          .ranges = {{8, 4, {{.size_offset = 16}}, {{.offset = 0, .bytes = 1}}}}};
}

TEST(Image, DecodesToWhatWasEncoded) { EXPECT_EQ(decode(encode(sample())), sample()); }

TEST(Image, KnowsItsOwnSize) {
  const std::string bytes = encode(sample()), followed = bytes + "more";
  EXPECT_EQ(extent_of(reinterpret_cast<const std::byte*>(followed.data())), bytes);
}

TEST(Image, EveryTruncationIsRefused) {
  const std::string bytes = encode(sample());
  for (std::size_t size = 0; size < bytes.size(); ++size) EXPECT_THROW(decode(bytes.substr(0, size)), FormatError);
}

TEST(Image, EveryFlippedBitIsRefused) {
  const std::string bytes = encode(sample());
  for (std::size_t bit = 0; bit < bytes.size() * 8; ++bit) {
    std::string damaged = bytes;
    damaged[bit / 8] ^= static_cast<char>(1 << bit % 8);
    EXPECT_THROW(decode(damaged), FormatError) << "bit " << bit;
  }
}

TEST(Image, ALaterFormatIsNamedAsSuch) {
  std::string bytes = encode(sample());
  bytes[version_offset] = 99;
  try {
    decode(bytes);
    FAIL();
  } catch (const FormatError& problem) {
    EXPECT_NE(std::strstr(problem.what(), "format version 99"), nullptr) << problem.what();
  }
}

TEST(Image, SlotsAndGuardsMustBeInsideTheArguments) {
  Kernel slot_outside = sample(), guard_outside = sample(), guard_too_wide = sample();
  slot_outside.variants[0].resources[0].offset = 17;
  guard_outside.variants[0].resources[0].guards[0].offset = 0xfffffffc;
  guard_too_wide.variants[0].resources[0].guards[0] = {.offset = 0, .bytes = 9};
  for (const Kernel& kernel : {slot_outside, guard_outside, guard_too_wide})
    EXPECT_THROW(decode(encode(kernel)), FormatError);
}

TEST(Image, RangesMustBeInsideTheArguments) {
  Kernel size_outside = sample(), stride_outside = sample(), guard_outside = sample();
  size_outside.ranges[0].dimensions[0].size_offset = 17;
  stride_outside.ranges[0].dimensions[0].stride_offset = 17;
  guard_outside.variants[0].dynamic_shared_accesses[0][0].offset = 21;
  for (const Kernel& kernel : {size_outside, stride_outside, guard_outside})
    EXPECT_THROW(decode(encode(kernel)), FormatError);
}

TEST(Image, FindsEachWholeKernelOnce) {
  const std::string first = encode(sample("first")), second = encode(sample("second"));
  std::string damaged = encode(sample("damaged"));
  damaged.back() ^= 1;
  const std::string file = "start" + first.substr(0, 40) + first + damaged + first + second + second.substr(0, 12);
  EXPECT_EQ(find_all(file), (std::vector<std::string_view>{first, second}));
  EXPECT_TRUE(find_all("").empty());
}

TEST(Image, ASlotIsInUseOnlyWhileItsGuardsHold) {
  constexpr std::uint64_t sign = 0x80000000;
  const Guard positive{.offset = 8, .bytes = 4, .flip = sign, .relation = Guard::Relation::at_least, .value = 1};
  const auto in_use = [&](bool dereferenced, std::int32_t count) {
    const std::int32_t arguments[] = {0, 0, count};
    return Resource{0, dereferenced, {positive}}.in_use(reinterpret_cast<const std::byte*>(arguments));
  };
  EXPECT_TRUE(in_use(true, 1));
  EXPECT_FALSE(in_use(true, 0));
  EXPECT_FALSE(in_use(true, -1));
  EXPECT_FALSE(in_use(false, 1));
}

TEST(CpuProgram, DecodesToWhatWasEncoded) {
  const std::string bytes =
      encode_program(CpuProgram{.bytes = std::string(24, 'x'), .entry = 4, .fixups = {{16, "sinf"}}});
  EXPECT_EQ(encode_program(decode_program<CpuProgram>(bytes)), bytes);
  EXPECT_EQ(decode_program<CpuProgram>(bytes).fixups.at(0).symbol, "sinf");
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THROW(decode_program<CpuProgram>(bytes.substr(0, size)), FormatError);
}

TEST(CpuProgram, EntryAndFixupsMustBeInsideTheCode) {
  const std::string code(24, 'x');
  EXPECT_THROW(decode_program<CpuProgram>(encode_program(CpuProgram{code, 24, {}})), FormatError);
  EXPECT_THROW(decode_program<CpuProgram>(encode_program(CpuProgram{code, 0, {{17, ""}}})), FormatError);
}

}  // namespace
}  // namespace weft::image
