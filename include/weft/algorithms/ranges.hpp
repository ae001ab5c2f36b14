// Checks an algorithm's ranges before it writes anything.
#pragma once

#include <weft/algorithms/unwrap.hpp>
#include <weft/algorithms/views.hpp>

#include <span>
#include <string>
#include <type_traits>

namespace weft::detail::algorithms {

/// A checked range, with its name for messages.
template <class T> struct operand : std::span<T> {
  const char* role;
};

/// A checked range that is not contiguous.
template <class Accessor> struct lazy_operand {
  using value_type = item_of<Accessor>;

  const Accessor& data() const { return items; }
  size_t size() const { return count; }
  bool empty() const { return count == 0; }

  Accessor items;
  size_t count;
  const char* role;
};

/// Returns what a kernel takes for a range: a plain span, or the lazy operand.
template <class T> std::span<T> for_kernel(std::span<T> items) { return items; }
template <class Accessor> const auto& for_kernel(const lazy_operand<Accessor>& items) { return items; }

/// Returns the range of `projection(item)`, which for `std::identity` is the operand itself.
template <class Operand, class Projection> auto projected(const Operand& items, const Projection& projection) {
  if constexpr (std::is_same_v<Projection, std::identity>) {
    return items;
  } else {
    using accessor = transformed<accessor_in<Operand>, Projection>;
    return lazy_operand<accessor>{{items.data(), projection}, items.size(), items.role};
  }
}

/// The elements that a range uses of one array beneath it.
struct array_footprint {
  template <class T>
  array_footprint(const T* first, ptrdiff_t step, size_t items)
      : start(reinterpret_cast<std::uintptr_t>(first)),
        pitch(static_cast<size_t>(step) * sizeof(T)),
        distance(magnitude_of(step) * sizeof(T)),
        item_bytes(sizeof(T)),
        lowest(step < 0 ? start - (items - 1) * distance : start),
        bytes(items == 0 ? 0 : (items - 1) * distance + sizeof(T)) {}

  bool overlaps(const array_footprint& other) const {
    if (bytes == 0 || other.bytes == 0) return false;
    if (lowest >= other.lowest + other.bytes || other.lowest >= lowest + bytes) return false;
    if (distance != other.distance || distance == 0) return true;
    // Two columns of one matrix interleave, and share nothing.
    const size_t shift = (other.lowest % distance + distance - lowest % distance) % distance;
    return shift < item_bytes || distance - shift < other.item_bytes;
  }
  bool matches(const array_footprint& other) const {
    return start == other.start && item_bytes == other.item_bytes && (pitch == other.pitch || bytes == item_bytes);
  }

  std::uintptr_t start;
  size_t pitch, distance, item_bytes;
  std::uintptr_t lowest;
  size_t bytes;
};

template <class Operand, class Use> void for_footprints(const Operand& range, const Use& use) {
  auto items = range.data();
  visit_arrays(items, 1, [&](const auto* first, ptrdiff_t step) { use(array_footprint(first, step, range.size())); });
}

/// Counts the pairs of an array beneath `a` and an array beneath `b` that satisfy `test`.
template <class A, class B, class Test> size_t count_pairs(const A& a, const B& b, const Test& test) {
  size_t count = 0;
  for_footprints(
      a, [&](const array_footprint& x) { for_footprints(b, [&](const array_footprint& y) { count += test(x, y); }); });
  return count;
}

template <class A, class B> bool overlap(const A& a, const B& b) {
  return count_pairs(a, b, [](const array_footprint& x, const array_footprint& y) { return x.overlaps(y); }) != 0;
}

/// Checks the ranges of one call of an algorithm, and throws `errc::invalid_argument` with the algorithm's name.
class argument_checker {
 public:
  argument_checker(const queue& q, const char* name) : q_(q), name_(name) {}

  /// Returns an `operand` for a contiguous range, and a `lazy_operand` for any other.
  template <any_range Range> auto reads(Range& range, const char* role = "the input") const {
    if constexpr (contiguous_storage<Range>) {
      return checked<const value_type_of<Range>>(range, role);
    } else {
      return checked_lazily(range, role);
    }
  }

  template <any_range Range> auto writes(Range& range, const char* role = "the output") const {
    if constexpr (contiguous_storage<Range>) {
      static_assert(!std::is_const_v<element_type_of<Range>>,
                    "weft: an algorithm cannot write to a range of const elements");
      return checked<value_type_of<Range>>(range, role);
    } else {
      const auto items = checked_lazily(range, role);
      static_assert(is_writable<decltype(items.data()[0])>,
                    "weft: an algorithm can write only to a view whose elements are references, and not const");
      size_t arrays = 0;
      bool repeats = false;
      for_footprints(items, [&](const array_footprint& array) {
        ++arrays;
        repeats |= array.distance == 0 && items.size() > 1;
      });
      if (repeats || count_pairs(items, items, [](const auto& x, const auto& y) { return x.overlaps(y); }) > arrays)
        refuse("the elements of " + std::string(role) + " overlap each other");
      return items;
    }
  }

  /// Checks the range of one element in which an `_async` algorithm leaves its result.
  template <class T, contiguous_storage Range> operand<T> result(Range& range) const {
    static_assert(std::is_same_v<value_type_of<Range>, T>,
                  "weft: the range for the result must have the type that the waiting form returns, "
                  "or for a reduction a wider one");
    const operand<T> one = writes(range, "the result");
    if (one.size() != 1) refuse("the result has " + decimal(one.size()) + " elements, and must have 1");
    return one;
  }

  template <class A, class B> void require_same_size(const A& a, const B& b) const {
    if (a.size() != b.size())
      refuse("the size of " + (a.role + (" is " + decimal(a.size()))) + ", but that of " + b.role + " is " +
             decimal(b.size()));
  }

  template <class Written, class... Others>
  void require_disjoint(const Written& written, const Others&... others) const {
    ((overlap(written, others) ? refuse(written.role + std::string(" and ") + others.role + " overlap") : void()), ...);
  }

  /// Requires the output to overlap the input item for item or not at all, and returns whether it may overlap.
  template <class Out, class In> bool in_place(const Out& out, const In& in) const {
    require_same_size(in, out);
    if (count_pairs(out, in, [](const array_footprint& x, const array_footprint& y) {
          return x.overlaps(y) && !x.matches(y);
        }) != 0)
      require_disjoint(out, in);
    return overlap(out, in) || hides_arrays<accessor_in<Out>> || hides_arrays<accessor_in<In>>;
  }

  [[noreturn]] void refuse(const std::string& why) const { throw error(errc::invalid_argument, name_ + (": " + why)); }

 private:
  template <class T, class Range> operand<T> checked(Range& range, const char* role) const {
    static_assert(!host_container<Range>,
                  "weft: this range's elements are in host memory; copy them to a weft::buffer and pass that");
    const std::span<T> items = span_of(range);
    check(abi::check_range(handle_of(q_), items.data(), items.size(), sizeof(T), name_, role));
    // An empty range may point anywhere, which a launch would refuse.
    return {items.empty() ? std::span<T>() : items, role};
  }

  template <class Range> auto checked_lazily(Range& range, const char* role) const {
    lazy_operand<decltype(accessor_of(range))> all{accessor_of(range), size_of(range), role};
    visit_arrays(all.items, 1, [&]<class T>(T*& first, ptrdiff_t step) {
      if (all.empty()) first = nullptr;
      size_t reach = 0;
      if (!all.empty() &&
          (__builtin_mul_overflow(all.count - 1, magnitude_of(step), &reach) || reach > PTRDIFF_MAX / sizeof(T)))
        refuse(role + std::string(" reaches further than any buffer"));
      const array_footprint array(first, step, all.count);
      check(abi::check_range(handle_of(q_), reinterpret_cast<const void*>(array.lowest), array.bytes / sizeof(T),
                             sizeof(T), name_, role));
    });
    return all;
  }

  const queue& q_;
  const char* name_;
};

/// Waits for and returns one element. It lands on the stack, since the heap may be memory that would move to the
/// device.
template <class T> T read_one(const queue& q, const T* element) {
  storage_for<T> value;
  q.copy(std::span(reinterpret_cast<const storage_for<T>*>(element), 1), std::span(&value, 1));
  return *reinterpret_cast<const T*>(&value);
}

/// Calls `submit(result)` with a buffer of one element, waits, and returns that element.
template <class T, class Submit> T wait_for(const queue& q, const Submit& submit) {
  buffer<T> result(q, 1);
  submit(result);
  return read_one(q, result.data());
}

}  // namespace weft::detail::algorithms
