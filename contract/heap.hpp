// The layout of a device's heap, which kernels allocate from and the runtime creates and sweeps.
//
// A heap is a `HeapHeader`, the blocks, and then a bitmap with one bit for each unit of the blocks. A set bit means
// that the unit is allocated. Device code includes this too, so it holds nothing but layouts.
#pragma once

#include "contract/report.hpp"

#include <cstdint>

namespace weft::image {

inline constexpr std::uint32_t heap_unit_bytes = 16, heap_word_units = 32;
/// The bytes that one word of the bitmap stands for.
inline constexpr std::uint64_t heap_word_bytes = std::uint64_t{heap_unit_bytes} * heap_word_units;
inline constexpr std::uint32_t heap_failure_slots = 4096;

struct HeapHeader {
  std::uint32_t words;             ///< the size of the bitmap
  std::uint32_t resident_threads;  ///< about how many threads the device runs at once
  std::uint64_t stack_limit;       ///< the most bytes of stack that a thread may have
  /// Counts long searches, so that no two repeat each other's probes. It changes, so it has a cache line to itself.
  alignas(256) std::uint32_t searches;
  /// The owners that have failed since the last sweep, each at its number modulo the size. Other slots are 0.
  alignas(256) std::uint32_t failed[heap_failure_slots];
};

/// The first unit of a block. An over-aligned block has a second one, just before the address that the kernel gets.
struct alignas(heap_unit_bytes) HeapBlock {
  std::uint32_t first, units;  ///< the block's place in the bitmap, including this header
  std::uint32_t owner;         ///< the number of the launch or graph run that allocated it; never 0
  std::uint32_t seal;          ///< `heap_seal` of this header's own unit, until the block is freed
};

constexpr std::uint32_t heap_seal(std::uint32_t unit) { return unit ^ 0xb10c5ea1; }

constexpr std::uint64_t heap_unit_offset(std::uint32_t unit) {
  return sizeof(HeapHeader) + std::uint64_t{unit} * heap_unit_bytes;
}
constexpr std::uint64_t heap_bitmap_offset(std::uint32_t words) { return sizeof(HeapHeader) + words * heap_word_bytes; }

/// What `LaunchContext::failure` points to, for a kernel that uses the heap.
struct FailureArea {
  FailureRecord record;
  /// While a graph runs, the owner of its blocks, since its launches keep their numbers from run to run. Otherwise 0.
  std::uint32_t graph_run;
};

// The starts of the failure texts to which the runtime adds the limit and how to raise it.
inline constexpr const char* heap_exhausted_text = "the heap is exhausted";
inline constexpr const char* stack_overflow_text = "the stack overflowed";
inline constexpr const char* stack_exhausted_heap_text = "the stack overflowed into a heap that is exhausted";

}  // namespace weft::image
