// What the CUDA back end learns from launches. The driver's compiler is replaced by one that returns its input.
#include "runtime/backends/cuda/specialiser.hpp"

#include <gtest/gtest.h>

#include <cstdlib>

namespace weft::runtime::cuda {
namespace {

using Kind = image::Foldable::Kind;

class Specialising : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(folder.data()), nullptr);
    variant.foldables = {{Kind::argument, 2, 2}, {Kind::group_size, 1}};
    variant.code = "a /*foldable 0*/ %r1; b /*foldable 1*/ %r2; c /*foldable 0*/ %r3;";
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  /// Stands for a new run of the program.
  Specialiser started(std::string device = "card") const {
    return {variant, std::move(device), std::identity(), DiskCache(folder)};
  }

  backend::Launch launch(std::uint16_t argument, std::uint32_t height) {
    arguments = {0xffff, argument, 0xffff};
    return {nullptr, {1, 1, 1}, {1, height, 1}, arguments.data(), {}};
  }

  std::string folder = testing::TempDir() + "weft-cache-XXXXXX";
  image::Variant variant;
  std::array<std::uint16_t, 3> arguments{};
};

TEST_F(Specialising, AFoldingServesOnlyItsValues) {
  const Folding folding = Folding::of(variant, launch(65'534, 8));
  EXPECT_EQ(folding.applied_to(variant.code), "a 65534U; b 8U; c 65534U;");
  EXPECT_TRUE(folding.holds_in(variant, launch(65'534, 8)));
  EXPECT_FALSE(folding.holds_in(variant, launch(254, 8)));
  EXPECT_FALSE(folding.holds_in(variant, launch(65'534, 4)));
}

TEST_F(Specialising, TheSecondLaunchAsksForWhatBothShare) {
  Specialiser specialiser = started();
  EXPECT_EQ(specialiser.observe(launch(1, 8)), std::nullopt);
  EXPECT_EQ(specialiser.observe(launch(2, 8)), (Folding{{{1, 8}}}));
  for (std::uint16_t i = 0; i < 1000; ++i) ASSERT_EQ(specialiser.observe(launch(i, 8)), std::nullopt);
}

TEST_F(Specialising, ALaterChangeAsksAgainForLess) {
  Specialiser specialiser = started();
  std::vector<Folding> asked;
  for (std::uint16_t i = 0; i < 1000; ++i)
    if (const std::optional<Folding> folding = specialiser.observe(launch(i / 10, 8))) asked.push_back(*folding);
  EXPECT_EQ(asked, (std::vector{Folding{{{0, 0}, {1, 8}}}, Folding{{{1, 8}}}}));
}

TEST_F(Specialising, ALaterRunOnTheSameDeviceFindsTheMostSpecialFirst) {
  started().compile_and_store(Folding::of(variant, launch(3, 8)));
  started().compile_and_store({{{1, 8}}});
  const std::vector<Specialisation> stored = started().stored();
  ASSERT_EQ(stored.size(), 2U);
  EXPECT_EQ(stored[0].machine_code, "a 3U; b 8U; c 3U;");
  EXPECT_EQ(stored[1].machine_code, "a /*foldable 0*/ %r1; b 8U; c /*foldable 0*/ %r3;");
  EXPECT_TRUE(started("another card").stored().empty());
}

TEST_F(Specialising, AFullStoreKeepsOnlyWhatAllRunsShare) {
  for (std::uint16_t run = 0; run <= Specialiser::max_specialisations; ++run)
    started().compile_and_store(Folding::of(variant, launch(run, 8)));
  const std::vector<Specialisation> stored = started().stored();
  ASSERT_EQ(stored.size(), Specialiser::max_specialisations);
  EXPECT_EQ(stored.back().folding, (Folding{{{1, 8}}}));
}

}  // namespace
}  // namespace weft::runtime::cuda
