// The standard's algorithms that copy, remove and partition elements.
#pragma once

#include <weft/stdpar/loops.hpp>

// NOLINTBEGIN(bugprone-std-namespace-modification,performance-unnecessary-value-param): the standard's own signatures
namespace weft::detail::stdpar {

/// Sets `out[i]` to `in[source(i)]`.
template <class In, class Out, class Source, class OnHost>
WEFT_OFFLOADS Out gather(const char* name, const In& first, size_t count, const Out& out, Source source,
                         const OnHost& on_host) {
  if constexpr (plain<value_of<In>>) {
    return stdpar::write(
        name, count, out, [in = stdpar::reading(first), source](auto i) -> value_of<In> { return *in[source(i)]; },
        on_host);
  } else {
    stdpar::each(
        name, count,
        [in = stdpar::reading(first), to = stdpar::writing(out), source](auto i) { *to[i] = *in[source(i)]; }, on_host);
    return stdpar::advanced(out, count);
  }
}

template <class In, class Size, class Out> WEFT_OFFLOADS Out copy_n(policy /*unused*/, In first, Size size, Out out) {
  return stdpar::gather(
      "copy", first, stdpar::count_of(size), out, [](size_t i) { return i; },
      [&] { return std::copy_n(first, size, out); });
}

template <class In, class Out> WEFT_OFFLOADS Out copy(policy on, In first, In last, Out out) {
  return stdpar::copy_n(on, first, stdpar::count_of(first, last), out);
}

template <class In, class Out> WEFT_OFFLOADS Out move(policy on, In first, In last, Out out) {
  return stdpar::copy_n(on, std::make_move_iterator(first), stdpar::count_of(first, last), out);
}

template <class In, class Out> WEFT_OFFLOADS Out reverse_copy(policy /*unused*/, In first, In last, Out out) {
  const size_t count = stdpar::count_of(first, last);
  return stdpar::gather(
      "reverse_copy", first, count, out, [count](size_t i) { return count - 1 - i; },
      [&] { return std::reverse_copy(first, last, out); });
}

template <class In, class Out> WEFT_OFFLOADS Out rotate_copy(policy on, In first, In middle, In last, Out out) {
  return stdpar::copy(on, first, middle, stdpar::copy(on, middle, last, out));
}

template <class In, class Out, class Test, class T>
WEFT_OFFLOADS Out replace_copy_if(policy /*unused*/, In first, In last, Out out, Test test, const T& value) {
  const size_t count = stdpar::count_of(first, last);
  stdpar::each(
      "replace_copy_if", count,
      [in = stdpar::reading(first), to = stdpar::writing(out), f = stdpar::hold(test),
       get = stdpar::constant(value)](auto i) {
        if (f(*in[i])) {
          *to[i] = get();
        } else {
          *to[i] = *in[i];
        }
      },
      [&] { std::replace_copy_if(first, last, out, std::ref(test), value); });
  return stdpar::advanced(out, count);
}

template <class In, class Out, class T>
WEFT_OFFLOADS Out replace_copy(policy on, In first, In last, Out out, const T& old_value, const T& value) {
  return stdpar::replace_copy_if(on, first, last, out, stdpar::equals(old_value), value);
}

/// Writes the elements whose index passes a test, and returns how many. With `KeepsOthers` the rest follow.
template <bool KeepsOthers, class In, class Test>
size_t select(const queue& q, const cursor<In>& in, size_t count, value_of<In>* out, const Test& test) {
  using namespace algorithms;
  // Weft's selection may ask twice about an element, and the standard's algorithms may not.
  buffer<unsigned char> flags(q, count);
  algorithms::generate(q, flags.span(), [=](size_t i) -> bool { return test(i); });
  auto elements = stdpar::values(in, count);
  const auto flagged =
      algorithms::mapped(argument_checker(q, "a selection").reads(elements),
                         [at = flags.data()](const auto& /*element*/, size_t i) -> size_t { return at[i]; });
  buffer<size_t> counts(q, 2);
  size_t* const kept = counts.data();
  const dispatch_config config(q);
  if constexpr (KeepsOthers)
    algorithms::select<true>(config, flagged, selection<value_of<In>*>{nullptr, 0, kept + 1, nullptr});
  algorithms::select<KeepsOthers>(config, flagged, selection<value_of<In>*>{out, count, kept, kept + 1});
  return read_one(q, kept);
}

template <class It, class Test> auto test_of(const It& first, Test& test) {
  return [in = stdpar::reading(first), f = stdpar::hold(test)](auto i) -> bool { return static_cast<bool>(f(*in[i])); };
}

/// Copies the elements whose index passes `keeps` to `out`, which may be `first`, and returns the end of those.
template <bool KeepsOthers = false, class In, class Out, class Keeps, class OnHost>
WEFT_OFFLOADS Out copy_selected(const char* name, const In& first, const In& last, const Out& out, const Keeps& keeps,
                                const OnHost& on_host) {
  const size_t count = stdpar::count_of(first, last);
  return stdpar::run<plain<value_of<In>>>(
      {name, count, stdpar::work_of<Keeps>()},
      [=, &out, in = stdpar::reading(first), to = stdpar::writing(out)](const auto& q) {
        size_t kept = 0;
        stdpar::write_through<value_of<In>>(q, count, to, stdpar::is_apart(to, count, in, count), [&](auto results) {
          kept = stdpar::select<KeepsOthers>(q, in, count, results.data(), keeps);
          return KeepsOthers ? count : kept;
        });
        return stdpar::advanced(out, kept);
      },
      on_host);
}

template <class In, class Out, class Test>
WEFT_OFFLOADS Out copy_if(policy /*unused*/, In first, In last, Out out, Test test) {
  return stdpar::copy_selected("copy_if", first, last, out, stdpar::test_of(first, test),
                               [&] { return std::copy_if(first, last, out, std::ref(test)); });
}

template <class In, class Out, class Test>
WEFT_OFFLOADS Out remove_copy_if(policy on, In first, In last, Out out, Test test) {
  return stdpar::copy_if(on, first, last, out, std::not_fn(stdpar::hold(test)));
}

template <class In, class Out, class T>
WEFT_OFFLOADS Out remove_copy(policy on, In first, In last, Out out, const T& value) {
  return stdpar::remove_copy_if(on, first, last, out, stdpar::equals(value));
}

template <class It, class Test> WEFT_OFFLOADS It remove_if(policy /*unused*/, It first, It last, Test test) {
  return stdpar::copy_selected(
      "remove_if", first, last, first, [removes = stdpar::test_of(first, test)](auto i) { return !removes(i); },
      [&] { return std::remove_if(first, last, std::ref(test)); });
}

template <class It, class T> WEFT_OFFLOADS It remove(policy on, It first, It last, const T& value) {
  return stdpar::remove_if(on, first, last, stdpar::equals(value));
}

template <class It, class Equal> auto starts_run(const It& first, Equal& equal) {
  return [in = stdpar::reading(first), f = stdpar::hold(equal)](auto i) -> bool {
    return i == 0 || !f(*in[i - 1], *in[i]);
  };
}

template <class In, class Out, class Equal = std::equal_to<>>
WEFT_OFFLOADS Out unique_copy(policy /*unused*/, In first, In last, Out out, Equal equal = {}) {
  return stdpar::copy_selected("unique_copy", first, last, out, stdpar::starts_run(first, equal),
                               [&] { return std::unique_copy(first, last, out, std::ref(equal)); });
}

template <class It, class Equal = std::equal_to<>>
WEFT_OFFLOADS It unique(policy /*unused*/, It first, It last, Equal equal = {}) {
  return stdpar::copy_selected("unique", first, last, first, stdpar::starts_run(first, equal),
                               [&] { return std::unique(first, last, std::ref(equal)); });
}

template <class It, class Test> WEFT_OFFLOADS It stable_partition(policy /*unused*/, It first, It last, Test test) {
  return stdpar::copy_selected<true>("stable_partition", first, last, first, stdpar::test_of(first, test),
                                     [&] { return std::stable_partition(first, last, std::ref(test)); });
}

template <class It, class Test> WEFT_OFFLOADS It partition(policy /*unused*/, It first, It last, Test test) {
  return stdpar::copy_selected<true>("partition", first, last, first, stdpar::test_of(first, test),
                                     [&] { return std::partition(first, last, std::ref(test)); });
}

template <class In, class Passed, class Failed, class Test>
WEFT_OFFLOADS std::pair<Passed, Failed> partition_copy(policy /*unused*/, In first, In last, Passed passed,
                                                       Failed failed, Test test) {
  const size_t count = stdpar::count_of(first, last);
  const auto passes = stdpar::test_of(first, test);
  return stdpar::run<plain<value_of<In>>>(
      {"partition_copy", count, stdpar::work_of<decltype(passes)>()},
      [=, &passed, &failed, in = stdpar::reading(first), yes = stdpar::writing(passed),
       no = stdpar::writing(failed)](const auto& q) {
        buffer<value_of<In>> results(q, count);
        const size_t kept = stdpar::select<true>(q, in, count, results.data(), passes);
        stdpar::copy_out(q, results, kept, yes);
        stdpar::assign(q, no, count - kept, [others = results.data() + kept](size_t i) { return others[i]; });
        return std::pair(stdpar::advanced(passed, kept), stdpar::advanced(failed, count - kept));
      },
      [&] { return std::partition_copy(first, last, passed, failed, std::ref(test)); });
}

}  // namespace weft::detail::stdpar

namespace std {
using weft::detail::stdpar::copy_n, weft::detail::stdpar::copy, weft::detail::stdpar::move,
    weft::detail::stdpar::reverse_copy, weft::detail::stdpar::rotate_copy, weft::detail::stdpar::replace_copy_if,
    weft::detail::stdpar::replace_copy, weft::detail::stdpar::copy_if, weft::detail::stdpar::remove_copy_if,
    weft::detail::stdpar::remove_copy, weft::detail::stdpar::remove_if, weft::detail::stdpar::remove,
    weft::detail::stdpar::unique_copy, weft::detail::stdpar::unique, weft::detail::stdpar::stable_partition,
    weft::detail::stdpar::partition, weft::detail::stdpar::partition_copy;
}
// NOLINTEND(bugprone-std-namespace-modification,performance-unnecessary-value-param)
