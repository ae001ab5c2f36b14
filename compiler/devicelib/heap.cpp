// Device code that allocates from the heap of contract/heap.hpp. No thread ever waits for another.
//
// A small block lies within one word of the bitmap, and one compare-exchange claims it. A large block takes whole
// words, counted from the other end of the heap. Each thread starts at a word of its own, and after a miss probes at
// random in a window that grows, so that the blocks stay close together and leave room for very large ones.
#include "contract/heap.hpp"

using std::uint32_t;
using std::uint64_t;
using namespace weft::image;

const LaunchContext* context() asm("weft.context");
uint32_t local_id(uint32_t axis) asm("weft.local_id");
uint32_t group_id(uint32_t axis) asm("weft.group_id");
uint32_t group_size(uint32_t axis) asm("weft.group_size");
uint32_t group_count(uint32_t axis) asm("weft.group_count");

/// A thread's place in the heap.
struct Cursor {
  uint32_t word;    ///< where its latest small block was
  uint32_t window;  ///< the fewest words among which it probes after a miss
  uint32_t random;
};

namespace {

/// A heap with at most this many places for a block is searched in order. A larger one counts as exhausted after this
/// many random probes, which all miss with a chance of 2^-30 if one place in fifty is free.
constexpr uint32_t max_probes = 1024;
constexpr uint32_t misses_per_doubling = 4, misses_per_reseeding = 32;
/// The most blocks that fit in a word.
constexpr uint32_t blocks_per_word = heap_word_units / 2;
constexpr uint32_t nowhere = ~0U;

uint32_t smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }
uint32_t low_bits(uint32_t count) { return ~0U >> (32 - count); }

char* at(HeapHeader* heap, uint64_t offset) { return reinterpret_cast<char*>(heap) + offset; }
uint32_t* bitmap_of(HeapHeader* heap, uint32_t words) {
  return reinterpret_cast<uint32_t*>(at(heap, heap_bitmap_offset(words)));
}
HeapBlock& header_at(HeapHeader* heap, uint32_t unit) {
  return *reinterpret_cast<HeapBlock*>(at(heap, heap_unit_offset(unit)));
}

FailureArea& failure_area() { return *reinterpret_cast<FailureArea*>(context()->failure); }

uint32_t owner() {
  const uint32_t run = failure_area().graph_run;
  return run != 0 ? run : context()->launch;
}

/// Returns the lowest run of `units` bits that are clear in `taken`, or 0 if there is none.
uint32_t find_run(uint32_t taken, uint32_t units) {
  uint32_t starts = ~taken;
#pragma unroll
  for (uint32_t length = 1; length < heap_word_units; length *= 2)
    starts &= starts >> (smaller(2 * length, units) - smaller(length, units));
  return (starts & -starts) * low_bits(units);
}

/// Returns what the word held.
uint32_t compare_exchange(uint32_t* word, uint32_t expected, uint32_t desired) {
  __atomic_compare_exchange_n(word, &expected, desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

void clear_words(uint32_t* first, uint32_t count, uint32_t mask) {
#pragma nounroll
  for (uint32_t i = 0; i < count; ++i) __atomic_fetch_and(first + i, ~mask, __ATOMIC_RELAXED);
}

/// Claims `units` bits in each of `span` words in a row, and returns the first unit or `nowhere`.
uint32_t claim(HeapHeader* heap, uint32_t words, Cursor& cursor, uint32_t units, uint32_t span) {
  uint32_t* const bitmap = bitmap_of(heap, words);
  const uint32_t places = words / span;
  // `distance` counts words from the block's own end of the heap.
  uint32_t distance = span == 1 ? cursor.word : cursor.word % places * span;
  uint32_t window = cursor.word < cursor.window ? cursor.window : cursor.word + 1;
  uint32_t misses = 0, claimed = 0;
  uint32_t taken = 0;  // Guessing that a word is empty saves a load, and a wrong guess returns the truth.
#pragma nounroll
  for (;;) {
    const uint32_t first = span == 1 ? distance : words - distance - span;
    if (const uint32_t run = find_run(taken, units); run != 0) {
      const uint32_t seen = compare_exchange(bitmap + first + claimed, taken, taken | run);
      if (seen != taken) {
        taken = seen;
      } else if (span == 1 || ++claimed == span) {
        if (span == 1) cursor.word = first;
        return first * heap_word_units + __builtin_ctz(run);
      }
      continue;
    }

    clear_words(bitmap + first, claimed, ~0U);
    if (++misses % misses_per_reseeding == 0) {
      if (__atomic_load_n(&failure_area().record.failed_launch, __ATOMIC_RELAXED) == context()->launch) return nowhere;
      cursor.random ^= __atomic_fetch_add(&heap->searches, 1, __ATOMIC_RELAXED) * 0x9e3779b9U;
    }
    if (misses % misses_per_doubling == 0) window *= 2;
    window = smaller(window, places);
    cursor.random = cursor.random * 0x2c9277b5U + 0xac564b05U;
    const auto place = static_cast<uint32_t>(uint64_t{cursor.random} * window >> 32);
    const uint32_t past_obstacle = misses == 1 ? 0 : distance + span - claimed;
    distance = places > max_probes ? place * span : past_obstacle;
    if (places > max_probes ? misses == max_probes : distance + span > words) return nowhere;
    taken = claimed = 0;
  }
}

}  // namespace

extern "C" {

void weft_heap_start(HeapHeader* heap, Cursor* cursor) {
  uint32_t group = 0, rank = 0, group_threads = 1;
  uint64_t groups = 1;
#pragma unroll
  for (uint32_t axis = 3; axis-- != 0;) {
    group = group * group_count(axis) + group_id(axis);
    rank = rank * group_size(axis) + local_id(axis);
    group_threads *= group_size(axis);
    groups *= group_count(axis);
  }
  const uint32_t thread = group * group_threads + rank, words = heap->words;
  const auto threads = static_cast<uint32_t>(groups * group_threads < UINT32_MAX ? groups * group_threads : UINT32_MAX);
  const uint32_t starts = smaller(threads, smaller(heap->resident_threads, words));
  // If a miss shows that the threads keep their blocks, all of them will need a part of a word.
  const uint32_t for_all = smaller(threads, words) / blocks_per_word;
  *cursor = {thread % starts, starts < for_all ? for_all : starts, thread * 0x9e3779b9U};
}

/// Returns null if the heap is exhausted. `alignment` is a power of two.
void* weft_heap_allocate(HeapHeader* heap, Cursor* cursor, uint64_t bytes, uint64_t alignment) {
  const uint32_t words = heap->words;
  const uint64_t lead = alignment > heap_unit_bytes ? alignment : heap_unit_bytes, capacity = words * heap_word_bytes;
  if (bytes > capacity || lead > capacity - bytes) return nullptr;
  const auto needed = static_cast<uint32_t>((lead + bytes + heap_unit_bytes - 1) / heap_unit_bytes);
  const uint32_t span = (needed + heap_word_units - 1) / heap_word_units, units = smaller(needed, heap_word_units);
  const uint32_t first = claim(heap, words, *cursor, units, span);
  if (first == nowhere) return nullptr;
  __atomic_thread_fence(__ATOMIC_ACQUIRE);

  HeapBlock block = {first, units * span, owner(), heap_seal(first)};
  uint32_t unit = first;
  if (alignment > heap_unit_bytes) {
    header_at(heap, first) = block;
    unit += (-reinterpret_cast<uint64_t>(&header_at(heap, first + 1)) & (alignment - 1)) / heap_unit_bytes;
  }
  block.seal = heap_seal(unit);
  header_at(heap, unit) = block;
  return &header_at(heap, unit) + 1;
}

uint32_t weft_heap_stack_fits(HeapHeader* heap, uint64_t bytes) { return bytes <= heap->stack_limit; }

/// Returns the unit of the header in front of `address`, or `nowhere` if that is not the address of a live block.
uint32_t weft_heap_find(HeapHeader* heap, uint64_t address) {
  const uint64_t offset = address - reinterpret_cast<uint64_t>(&header_at(heap, 1));
  if (offset >= heap->words * heap_word_bytes || offset % heap_unit_bytes != 0) return nowhere;
  const auto unit = static_cast<uint32_t>(offset / heap_unit_bytes);
  return header_at(heap, unit).seal == heap_seal(unit) ? unit : nowhere;
}

/// The bytes from a block's address to its end. `unit` comes from `weft_heap_find`.
uint64_t weft_heap_size(HeapHeader* heap, uint32_t unit) {
  const HeapBlock& block = header_at(heap, unit);
  return uint64_t{block.first + block.units - unit - 1} * heap_unit_bytes;
}

void weft_heap_free(HeapHeader* heap, uint32_t unit) {
  HeapBlock& block = header_at(heap, unit);
  const uint32_t first = block.first, units = block.units;
  uint32_t* const word = bitmap_of(heap, heap->words) + first / heap_word_units;
  block.seal = 0;
  if (first != unit) header_at(heap, first).seal = 0;
  __atomic_thread_fence(__ATOMIC_RELEASE);
  clear_words(word, (units + heap_word_units - 1) / heap_word_units,
              low_bits(smaller(units, heap_word_units)) << first % heap_word_units);
}

/// Tells the runtime to free what this launch has allocated.
void weft_heap_note_failure(HeapHeader* heap) {
  const uint32_t failed = owner();
  compare_exchange(&heap->failed[failed % heap_failure_slots], 0, failed);
}
}
