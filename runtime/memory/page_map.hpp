// A radix tree from the host's addresses to what lies there.
#pragma once

#include "runtime/memory/address.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

namespace weft::runtime {

/// Holds a pointer for each page. Any thread may read it without a lock, while one at a time writes.
template <class T> class PageMap {
 public:
  static constexpr int page_bits = 14;
  /// The end of the addresses that the map can hold.
  static constexpr Address limit = Address{1} << 48;

  T* find(Address address) const {
    T*** const root = load(root_);
    if (root == nullptr || address >= limit) return nullptr;
    T** const leaf = load(root[address >> page_bits >> level_bits]);
    return leaf != nullptr ? load(leaf[(address >> page_bits) % level_size]) : nullptr;
  }

  /// Makes room for a range's pages, so that `set` cannot fail.
  void prepare(Address start, std::size_t bytes) {
    make_level(root_);
    for (Address i = start >> page_bits >> level_bits; i <= (start + bytes - 1) >> page_bits >> level_bits; ++i)
      make_level(root_[i]);
  }

  /// Sets the pointer of each page of a prepared range of whole pages.
  void set(Address start, std::size_t bytes, T* value) {
    for (Address page = start >> page_bits, end = (start + bytes) >> page_bits; page < end;) {
      T** const leaf = root_[page >> level_bits];
      for (const Address stop = std::min(end, (page | (level_size - 1)) + 1); page < stop; ++page)
        std::atomic_ref(leaf[page % level_size]).store(value, std::memory_order_release);
    }
  }

 private:
  static constexpr int level_bits = 17;
  static constexpr std::size_t level_size = std::size_t{1} << level_bits;

  template <class U> static U* load(U*& slot) { return std::atomic_ref(slot).load(std::memory_order_acquire); }

  template <class U> static void make_level(U**& slot) {
    if (slot != nullptr) return;
    // Unlike `new`, this leaves the pages untouched.
    U** const level = static_cast<U**>(std::calloc(level_size, sizeof(U*)));
    if (level == nullptr) throw std::bad_alloc();
    std::atomic_ref(slot).store(level, std::memory_order_release);
  }

  mutable T*** root_ = nullptr;
};

}  // namespace weft::runtime
