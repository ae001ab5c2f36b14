// The sample of the guide to sorted ranges and keys.
#include <weft/algorithms.hpp>

#include <gtest/gtest.h>

#include <vector>

namespace {

TEST(SortedSamples, FindsCommonKeysAndTheirPositions) {
  const weft::queue q;
#include "sorted/1.inc"
  EXPECT_EQ(q.read(found), (std::vector{3, 8}));
  EXPECT_EQ(q.read(places), (std::vector{1, 4}));
}

}  // namespace
