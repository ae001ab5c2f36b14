// Checks an algorithm's ranges before it writes anything.
#pragma once

#include <weft/algorithms/config.hpp>

#include <span>
#include <string>
#include <type_traits>

namespace weft::detail::algorithms {

/// A checked range, with its name for messages.
template <class T> struct operand : std::span<T> {
  const char* role;
};

template <class T> std::uintptr_t address(std::span<T> range) { return reinterpret_cast<std::uintptr_t>(range.data()); }

template <class A, class B> bool overlap(std::span<A> a, std::span<B> b) {
  return address(a) < address(b) + b.size_bytes() && address(b) < address(a) + a.size_bytes();
}

/// Checks the ranges of one call of an algorithm, and throws `errc::invalid_argument` with the algorithm's name.
class argument_checker {
 public:
  argument_checker(const queue& q, const char* name) : q_(q), name_(name) {}

  template <contiguous_storage Range> auto reads(Range& range, const char* role = "the input") const {
    return checked<const value_type_of<Range>>(range, role);
  }

  template <contiguous_storage Range> auto writes(Range& range, const char* role = "the output") const {
    static_assert(!std::is_const_v<element_type_of<Range>>,
                  "weft: an algorithm cannot write to a range of const elements");
    return checked<value_type_of<Range>>(range, role);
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

  template <class A, class B> void require_same_size(const operand<A>& a, const operand<B>& b) const {
    if (a.size() != b.size())
      refuse("the size of " + (a.role + (" is " + decimal(a.size()))) + ", but that of " + b.role + " is " +
             decimal(b.size()));
  }

  template <class T, class... Others>
  void require_disjoint(const operand<T>& written, const operand<Others>&... others) const {
    ((overlap(written, others) ? refuse(written.role + std::string(" and ") + others.role + " overlap") : void()), ...);
  }

  /// Requires the output to be either the input itself or disjoint from it, and returns whether it is the input.
  template <class Out, class In> bool in_place(const operand<Out>& out, const operand<In>& in) const {
    require_same_size(in, out);
    const bool is_same = sizeof(In) == sizeof(Out) && address(in) == address(out);
    if (!is_same) require_disjoint(out, in);
    return is_same;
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

  const queue& q_;
  const char* name_;
};

/// Calls `submit(result)` with a buffer of one element, waits, and returns that element.
template <class T, class Submit> T wait_for(const queue& q, const Submit& submit) {
  buffer<T> result(q, 1);
  submit(result);
  return q.read(result)[0];
}

}  // namespace weft::detail::algorithms
