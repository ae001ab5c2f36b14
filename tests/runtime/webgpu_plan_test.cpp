#include "runtime/backends/webgpu/binding_plan.hpp"

#include <gtest/gtest.h>

#include <random>

namespace weft::runtime::webgpu {
namespace {

using Access = image::WebGpuProgram::Access;
using Slot = image::WebGpuProgram::Slot;
using Piece = BindingPlan::Piece;

Slot slot(Access access, Slot::Kind kind = Slot::Kind::argument) { return {kind, 0, 1U << static_cast<int>(access)}; }
Span in_chunk(std::size_t chunk, std::size_t offset, std::size_t bytes) {
  return {(chunk + 1) * range_bytes + offset, bytes};
}
bool overlap(Span a, Span b) { return a.start < b.start + b.bytes && b.start < a.start + a.bytes; }
bool contains(Span outer, Span inner) {
  return outer.start <= inner.start && inner.start + inner.bytes <= outer.start + outer.bytes;
}

TEST(WebGpuPlan, GivesEachBufferABindingWhileThereAreEnough) {
  const Span a = in_chunk(0, 512, 100), b = in_chunk(0, 0, 100), c = in_chunk(1, 0, 100), d = in_chunk(2, 0, 4);
  const std::vector slots = {slot(Access::load), slot(Access::load), slot(Access::store), slot(Access::load),
                             slot(Access::atomic_load)};
  BindingPlan plan;
  ASSERT_TRUE(plan.make(slots, {{a, b, a, c, d}, {}}, {}));
  std::vector<std::uint32_t> bindings(slots.size());
  for (std::size_t i = 0; i < slots.size(); ++i) bindings[i] = plan.piece_of_slot(i).binding;
  EXPECT_EQ(bindings, (std::vector<std::uint32_t>{0, 1, 0, 2, 3}));
  EXPECT_TRUE(plan.scratch_bytes().empty());
  EXPECT_EQ(plan.read_only_bindings(), 0b100U);
}

TEST(WebGpuPlan, MergesBeforeItGathersAndGathersTheSmallest) {
  const Limits limits{.max_storage_buffers_per_shader_stage = 2};
  const std::vector slots(3, slot(Access::store));
  BindingPlan plan;
  ASSERT_TRUE(plan.make(slots, {{in_chunk(0, 0, 16), in_chunk(1, 0, 16), in_chunk(0, 256, 16)}, {}}, limits));
  EXPECT_TRUE(plan.scratch_bytes().empty());
  ASSERT_TRUE(plan.make(slots, {{in_chunk(0, 0, 16), in_chunk(1, 0, 9000), in_chunk(2, 0, 32)}, {}}, limits));
  EXPECT_FALSE(plan.is_gathered(plan.piece_of_slot(1)));
  EXPECT_EQ(plan.binding_count(), 2U);
}

TEST(WebGpuPlan, FailsWhereNoTwoBuffersFitInABinding) {
  const Limits limits{.max_storage_buffer_binding_size = 1024, .max_storage_buffers_per_shader_stage = 2};
  const Reach reach{{in_chunk(0, 0, 600), in_chunk(1, 0, 600), in_chunk(2, 0, 600)}, {}};
  EXPECT_FALSE(BindingPlan().make(std::vector(3, slot(Access::load)), reach, limits));
}

TEST(WebGpuPlan, RandomPlansAreValid) {
  std::mt19937 random(25);
  BindingPlan plan;
  int gathering = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    SCOPED_TRACE(trial);
    const Limits limits{.max_storage_buffer_binding_size = 32768,
                        .max_storage_buffers_per_shader_stage = static_cast<std::uint32_t>(3 + random() % 6)};
    const std::size_t chunks = 1 + random() % 12;
    std::vector<Slot> slots;
    Reach reach;
    for (std::size_t count = random() % 20; count-- != 0;) {
      const std::size_t chunk = random() % chunks, place = random() % 4;
      slots.push_back(slot(random() % 3 == 0 ? Access::store : Access::load));
      reach.buffers.push_back(random() % 8 == 0 ? placeholder
                                                : in_chunk(chunk, place * 1024, 1 + (chunk * 4 + place) * 19));
    }
    const std::size_t named = slots.size();
    if (trial % 3 == 0) {
      slots.push_back(slot(trial % 2 == 0 ? Access::store : Access::load, Slot::Kind::any));
      reach.buffers.push_back(placeholder);
      for (std::size_t chunk = 0; chunk < chunks; ++chunk) reach.used_parts.push_back(in_chunk(chunk, 0, 4000));
    }
    ASSERT_TRUE(plan.make(slots, reach, limits));
    ASSERT_LE(plan.binding_count(), limits.max_storage_buffers_per_shader_stage);
    gathering += plan.scratch_bytes().empty() ? 0 : 1;

    for (std::size_t i = 0; i < named; ++i) {
      const Piece& piece = plan.piece_of_slot(i);
      ASSERT_TRUE(contains(piece.span, reach.buffers[i]) && (piece.is_written || !slots[i].is_written()));
    }
    for (const Span& part : reach.used_parts)
      ASSERT_TRUE(std::ranges::any_of(plan.pieces(), [&](const Piece& piece) {
        return contains(piece.span, part) && (piece.is_written || !slots.back().is_written());
      }));
    for (const Piece& piece : plan.pieces()) {
      ASSERT_EQ((piece.bias() | piece.span.bytes) % 16, 0U);
      ASSERT_LE(piece.offset + piece.span.bytes, limits.max_storage_buffer_binding_size);
      const bool is_read_only = (plan.read_only_bindings() >> piece.binding & 1) != 0;
      for (const Piece& other : plan.pieces()) {
        ASSERT_FALSE(is_read_only && other.is_written && range_of(other.span.start) == range_of(piece.span.start));
        if (&other == &piece) continue;
        ASSERT_FALSE(overlap(piece.span, other.span));
        ASSERT_FALSE(piece.binding == other.binding &&
                     overlap({piece.offset, piece.span.bytes}, {other.offset, other.span.bytes}));
      }
    }
  }
  EXPECT_GT(gathering, 100);
}

}  // namespace
}  // namespace weft::runtime::webgpu
