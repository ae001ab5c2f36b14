#include "contract/kernel.hpp"
#include "contract/programs/cpu.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace weft::image {
namespace {

using testing::HasSubstr, testing::ThrowsMessage;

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
  EXPECT_THAT([&] { decode(bytes); }, ThrowsMessage<FormatError>(HasSubstr("format version 99")));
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

TEST(Image, FoldablesAndAlignedResourcesMustExist) {
  Kernel argument_outside = sample(), fourth_axis = sample(), resource_outside = sample();
  argument_outside.variants[0].foldables = {{Foldable::Kind::argument, 21}};
  fourth_axis.variants[0].foldables = {{Foldable::Kind::group_size, 3}};
  resource_outside.variants[0].aligned_resources = {17};
  for (const Kernel& kernel : {argument_outside, fourth_axis, resource_outside})
    EXPECT_THROW(decode(encode(kernel)), FormatError);
}

TEST(Image, AGuardOfAnUnknownKindIsRefused) {
  Kernel kernel = sample();
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): it stands for a relation that a later release adds.
  kernel.variants[0].dynamic_shared_accesses[0][0].relation = static_cast<Guard::Relation>(200);
  EXPECT_THAT([&] { decode(encode(kernel)); }, ThrowsMessage<FormatError>(HasSubstr("guard of an unknown kind")));
}

TEST(Image, AResourceOfAnUnknownKindIsRefused) {
  Kernel kernel = sample();
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): it stands for a kind that a later release adds.
  kernel.variants[0].resources[0].kind = static_cast<Resource::Kind>(200);
  EXPECT_THAT([&] { decode(encode(kernel)); }, ThrowsMessage<FormatError>(HasSubstr("resource of an unknown kind")));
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

/// A structure as one release knows it.
struct Earlier {
  std::uint32_t count = 7;
  std::string name;

  void fields(auto& visit) {
    visit(2, "count", count);
    visit(4, "name", name);
  }
};

/// `Earlier`, after a later release has added one member with the given tag.
struct Later {
  Tag tag;
  std::string added;
  Earlier known = {300, "tile"};

  void fields(auto& visit) {
    if (tag.number == 1) visit(tag, "added", added);
    visit(2, "count", known.count);
    if (tag.number == 3) visit(tag, "added", added);
    visit(4, "name", known.name);
    if (tag.number > 4) visit(tag, "added", added);
  }
};

Earlier read_earlier(std::string_view bytes) {
  Earlier earlier;
  archive::read(bytes, earlier);
  return earlier;
}

/// Before, between and behind the known tags, and one whose key takes two bytes.
constexpr std::uint32_t unknown_tags[] = {1, 3, 5, 1000};

TEST(Archive, AFieldIsItsKeyItsLengthAndItsPayload) {
  EXPECT_EQ(archive::write(Later{ignorable(64), "x"}), "\x04\x02\x2c\x01\x08\x04tile\x81\x01\x01x");
}

TEST(Archive, AnUnknownIgnorableFieldIsSkipped) {
  for (const std::uint32_t tag : unknown_tags) {
    const Earlier earlier = read_earlier(archive::write(Later{ignorable(tag), std::string(200, 'x')}));
    EXPECT_EQ(earlier.count, 300) << "tag " << tag;
    EXPECT_EQ(earlier.name, "tile") << "tag " << tag;
  }
}

TEST(Archive, AnUnknownRequiredFieldIsRefused) {
  for (const std::uint32_t tag : unknown_tags)
    EXPECT_THAT([&] { read_earlier(archive::write(Later{tag, "x"})); },
                ThrowsMessage<FormatError>(HasSubstr("needs a feature that this Weft lacks; use a later runtime")))
        << "tag " << tag;
}

TEST(Archive, AnEmptyRequiredFieldDoesNotTroubleAnOlderReader) {
  EXPECT_EQ(archive::write(Later{5, ""}), archive::write(Earlier{300, "tile"}));
}

TEST(Archive, AnAbsentFieldIsZeroWhateverItsDefault) {
  EXPECT_EQ(archive::write(Earlier{0, ""}), "");
  EXPECT_EQ(read_earlier("").count, 0);
}

TEST(Archive, ATruncatedFieldIsRefusedEvenIfItIsIgnorable) {
  const std::string known = archive::write(Earlier{300, "tile"});
  const std::string bytes = archive::write(Later{ignorable(1000), std::string(200, 'x')});
  for (std::size_t size = known.size() + 1; size < bytes.size(); ++size)
    EXPECT_THAT([&] { read_earlier(bytes.substr(0, size)); }, ThrowsMessage<FormatError>(HasSubstr("truncated")))
        << size << " bytes";
  EXPECT_THROW(read_earlier(known.substr(0, known.size() - 1)), FormatError);
}

TEST(Archive, ANumberMustFitItsMember) {
  EXPECT_EQ(read_earlier("\x04\x04\xff\xff\xff\xff").count, UINT32_MAX);
  EXPECT_THAT([] { read_earlier("\x04\x05\xff\xff\xff\xff\x01"); },
              ThrowsMessage<FormatError>(HasSubstr("a number that is too large")));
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
