// Feeds the reader of module files seeded damage, with little memory to spare.
#include "contract/module.hpp"
#include "contract/programs/cpu.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sys/resource.h>
#include <unistd.h>
#include <cstring>
#include <fstream>
#include <random>

namespace weft::image {
namespace {

constexpr std::size_t module_header = 24, image_header = 24;

std::string sample_kernel(const std::string& name) {
  CpuProgram program;
  program.bytes = std::string(40, 'x');
  program.fixups = {{8, "sinf"}};
  program.vectors.width = 8;
  Variant variant;
  variant.target = "cpu";
  variant.resources = {{0, true, {{.offset = 8, .bytes = 8}}}};
  variant.texts = {"one", "two"};
  variant.code = encode_program(program);
  return encode(Kernel{
      name, 24, 8, {variant, variant}, 24, 0, true, {{Parameter::Form::span, Parameter::Number::floating, 0, 4, 0}}});
}

std::string module_of(std::initializer_list<std::string_view> kernels) {
  return encode_module(std::span(kernels.begin(), kernels.end()));
}

/// So that the damage reaches the code behind the checksum.
void mend_header(std::string& image) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : image.substr(image_header)) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  const auto size = static_cast<std::uint32_t>(image.size());
  std::memcpy(&image[12], &size, sizeof size);
  std::memcpy(&image[16], &hash, sizeof hash);
}

void cap_memory(std::size_t spare_bytes) {
  std::size_t pages = 0;
  if (!(std::ifstream("/proc/self/statm") >> pages)) return;
  const rlimit limit{pages * getpagesize() + spare_bytes, pages * getpagesize() + spare_bytes};
  setrlimit(RLIMIT_AS, &limit);
}

/// Any other exception ends the process.
bool is_accepted(const std::string& file) try {
  for (const std::string_view kernel : kernels_of_module(file))
    for (const Variant& variant : decode(kernel).variants) decode_program<CpuProgram>(variant.code);
  return true;
} catch (const FormatError&) {
  return false;
}

TEST(ModuleFile, RefusesEveryTruncationAndEveryChangedBit) {
  const std::string file = module_of({sample_kernel("a"), sample_kernel("b")});
  ASSERT_TRUE(is_accepted(file));
  for (std::size_t size = 0; size < file.size(); ++size) ASSERT_FALSE(is_accepted(file.substr(0, size))) << size;
  for (std::size_t bit = 0; bit < 8 * file.size(); ++bit) {
    std::string changed = file;
    changed[bit / 8] = static_cast<char>(changed[bit / 8] ^ 1 << bit % 8);
    ASSERT_FALSE(is_accepted(changed)) << bit;
  }
  EXPECT_FALSE(is_accepted(module_of({sample_kernel("a"), sample_kernel("a")})));
  EXPECT_EQ(module_of({}), std::string("\177WEFTMOD\1\0\0\0\0\0\0\0\30\0\0\0\0\0\0\0", module_header));
}

TEST(ModuleFile, RefusesHugeArguments) {
  Kernel kernel = decode(sample_kernel("a"));
  kernel.argument_bytes = UINT32_MAX;
  EXPECT_FALSE(is_accepted(module_of({encode(kernel)})));
}

/// The sample, with one more field at the end of its kernel.
std::string sample_kernel_with(Tag tag) {
  std::string image = sample_kernel("a");
  archive::put_varint(image, 2 * tag.number + (tag.is_ignorable ? 1 : 0));
  archive::put_sized(image, "from a later release");
  mend_header(image);
  return image;
}

TEST(ModuleFile, SkipsAnUnknownIgnorableField) {
  const std::string file = module_of({sample_kernel_with(ignorable(1000)), sample_kernel("b")});
  const std::vector<std::string_view> kernels = kernels_of_module(file);
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(decode(kernels[0]), decode(sample_kernel("a")));
  EXPECT_EQ(decode(kernels[1]), decode(sample_kernel("b")));
}

TEST(ModuleFile, RefusesAnUnknownRequiredField) {
  EXPECT_THAT([] { kernels_of_module(module_of({sample_kernel_with(1000)})); },
              testing::ThrowsMessage<FormatError>(testing::HasSubstr("use a later runtime")));
}

[[noreturn]] void fuzz() {
  cap_memory(32 << 20);
  std::mt19937 random(1);
  const std::string whole = sample_kernel("a");
  int accepted = 0;
  constexpr int rounds = 100'000;
  for (int round = 0; round < rounds; ++round) {
    std::string image = whole;
    for (unsigned edits = 1 + random() % 3; edits != 0 && image.size() > image_header; --edits) {
      const std::size_t place = image_header + random() % (image.size() - image_header), length = 1 + random() % 4;
      const char byte = static_cast<char>(random() % 2 == 0 ? 0xff : random());
      image.replace(place, random() % 4 == 0 ? random() % 16 : length, length, byte);
    }
    mend_header(image);
    accepted += is_accepted(module_of({image})) ? 1 : 0;
  }
  std::exit(accepted > 0 && accepted < rounds ? 0 : 1);
}

TEST(ModuleFile, SurvivesDamageBehindItsChecksums) { EXPECT_EXIT(fuzz(), testing::ExitedWithCode(0), ""); }

}  // namespace
}  // namespace weft::image
