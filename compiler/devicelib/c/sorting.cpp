// qsort and bsearch, without recursion or a heap.
#include <cstddef>

using std::size_t;

namespace {

using Comparison = int (*)(const void*, const void*);

/// Two sorted runs that lie next to each other.
struct Runs {
  size_t begin, middle, end;
};

/// A merge sort in place. It is stable, as glibc's qsort is, so that equal items end in the host's order.
struct Sorter {
  unsigned char* at(size_t index) const { return items + index * size; }

  void reverse(size_t begin, size_t end) const {
    for (; begin + 1 < end; ++begin, --end) {
      unsigned char *const a = at(begin), *const b = at(end - 1);
      for (size_t i = 0; i < size; ++i) {
        const unsigned char held = a[i];
        a[i] = b[i];
        b[i] = held;
      }
    }
  }

  /// Puts the middle item of the longer run in its final place. Returns the runs to its left, and leaves those to its
  /// right in `runs`.
  Runs place_pivot(Runs& runs) const {
    const auto [begin, middle, end] = runs;
    const bool is_left = middle - begin >= end - middle;
    const size_t pivot = is_left ? begin + (middle - begin) / 2 : middle + (end - middle) / 2;
    size_t low = is_left ? middle : begin;
    for (size_t high = is_left ? end : middle; low < high;) {
      const size_t probe = low + (high - low) / 2;
      const bool is_inverted = compare(at(is_left ? pivot : probe), at(is_left ? probe : pivot)) > 0;
      is_inverted == is_left ? low = probe + 1 : high = probe;
    }
    const size_t first = is_left ? pivot : low, last = is_left ? low : pivot + 1;
    // Three reversals rotate.
#pragma nounroll
    for (int turn = 0; turn < 3; ++turn) reverse(turn == 1 ? middle : first, turn == 0 ? middle : last);
    const size_t placed = first + (last - middle) - (is_left ? 0 : 1);
    runs = {placed + 1, last, end};
    return {begin, first, placed};
  }

  void merge(Runs runs) const {
    Runs waiting[max_waiting];
    for (size_t count = 0;;) {
      if (runs.begin < runs.middle && runs.middle < runs.end) {
        const Runs left = place_pivot(runs);
        const bool left_is_smaller = left.end - left.begin < runs.end - runs.begin;
        waiting[count++] = left_is_smaller ? runs : left;
        if (left_is_smaller) runs = left;
      } else if (count != 0) {
        runs = waiting[--count];
      } else {
        return;
      }
    }
  }

  /// The smaller part goes first, so each part that waits halves the items.
  static constexpr size_t max_waiting = 40;

  unsigned char* items;
  size_t size;
  Comparison compare;
};

}  // namespace

extern "C" {

void weft_early_qsort(unsigned char* items, size_t count, size_t size, Comparison compare) {
  const Sorter sorter{items, size, compare};
  for (size_t width = 1; width < count; width *= 2)
    for (size_t begin = 0; begin + width < count; begin += 2 * width)
      sorter.merge({begin, begin + width, begin + 2 * width < count ? begin + 2 * width : count});
}

const void* weft_early_bsearch(const void* key, const unsigned char* items, size_t count, size_t size,
                               Comparison compare) {
  for (size_t low = 0, high = count; low < high;) {
    const size_t probe = low + (high - low) / 2;
    const int order = compare(key, items + probe * size);
    if (order == 0) return items + probe * size;
    order > 0 ? low = probe + 1 : high = probe;
  }
  return nullptr;
}
}
