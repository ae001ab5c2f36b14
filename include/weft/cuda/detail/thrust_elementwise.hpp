// Thrust's algorithms that treat each item by itself.
#pragma once
#pragma GCC system_header

#include "thrust_policies.hpp"

namespace thrust {

template <detail::policy P, class In, class F> In for_each_n(P on, In first, std::size_t count, F f) {
  on.each(count, [=, in = detail::raw(first)](std::size_t i) mutable { f(in[i]); });
  return first + count;
}
template <detail::policy P, class In, class F> In for_each(P on, In first, In last, F f) {
  return thrust::for_each_n(on, first, last - first, f);
}

template <detail::policy P, class In, class Out, class F> Out transform(P on, In first, In last, Out to, F f) {
  on.each(last - first,
          [=, in = detail::raw(first), out = detail::raw(to)](std::size_t i) mutable { out[i] = f(in[i]); });
  return to + (last - first);
}
template <detail::policy P, class In, class Other, class Out, class F>
Out transform(P on, In first, In last, Other second, Out to, F f) {
  on.each(last - first, [=, x = detail::raw(first), y = detail::raw(second),
                         out = detail::raw(to)](std::size_t i) mutable { out[i] = f(x[i], y[i]); });
  return to + (last - first);
}
template <detail::policy P, class In, class Out> Out copy(P on, In first, In last, Out to) {
  return thrust::transform(on, first, last, to, identity<detail::value_of<In>>());
}
template <detail::policy P, class Out, class F> void tabulate(P on, Out first, Out last, F f) {
  thrust::transform(on, counting_iterator<std::ptrdiff_t>(), counting_iterator<std::ptrdiff_t>(last - first), first, f);
}
template <detail::policy P, class Out, class T> void fill(P on, Out first, Out last, const T& value) {
  thrust::tabulate(on, first, last, [each = detail::value_of<Out>(value)](std::ptrdiff_t) { return each; });
}
template <detail::policy P, class Out, class T> Out fill_n(P on, Out first, std::size_t count, const T& value) {
  return thrust::fill(on, first, first + count, value), first + count;
}
template <detail::policy P, class Out, class F> void generate(P on, Out first, Out last, F f) {
  thrust::tabulate(on, first, last, [f](std::ptrdiff_t) mutable { return f(); });
}
template <detail::policy P, class Out, class T = detail::value_of<Out>>
void sequence(P on, Out first, Out last, T start = T(0), T step = T(1)) {
  thrust::tabulate(on, first, last, [=](std::ptrdiff_t i) { return T(start + step * T(i)); });
}
template <detail::policy P, class Out, class F> Out generate_n(P on, Out first, std::size_t count, F f) {
  return thrust::generate(on, first, first + count, f), first + count;
}
template <detail::policy P, class In, class Out> Out copy_n(P on, In first, std::size_t count, Out to) {
  return thrust::copy(on, first, first + count, to);
}

template <detail::policy P, class In, class Stencil, class Out, class F, class Test>
Out transform_if(P on, In first, In last, Stencil stencil, Out to, F f, Test test) {
  on.each(last - first,
          [=, in = detail::raw(first), marks = detail::raw(stencil), out = detail::raw(to)](std::size_t i) mutable {
            if (test(marks[i])) out[i] = f(in[i]);
          });
  return to + (last - first);
}
template <detail::policy P, class In, class Out, class F, class Test>
Out transform_if(P on, In first, In last, Out to, F f, Test test) {
  return thrust::transform_if(on, first, last, first, to, f, test);
}
template <detail::policy P, class In, class Other, class Stencil, class Out, class F, class Test>
Out transform_if(P on, In first, In last, Other second, Stencil stencil, Out to, F f, Test test) {
  const auto both = make_zip_iterator(first, second);
  return thrust::transform_if(on, both, both + (last - first), stencil, to, make_zip_function(f), test);
}

template <detail::policy P, class Out, class Stencil, class Test, class T>
void replace_if(P on, Out first, Out last, Stencil stencil, Test test, const T& value) {
  const constant_iterator<detail::value_of<Out>> other(value);
  thrust::transform_if(on, other, other + (last - first), stencil, first, std::identity(), test);
}
template <detail::policy P, class Out, class Test, class T>
void replace_if(P on, Out first, Out last, Test test, const T& value) {
  thrust::replace_if(on, first, last, first, test, value);
}
template <detail::policy P, class Out, class T> void replace(P on, Out first, Out last, const T& old, const T& value) {
  thrust::replace_if(on, first, last, placeholders::_1 == old, value);
}
template <detail::policy P, class In, class Out, class Test, class T>
Out replace_copy_if(P on, In first, In last, Out to, Test test, const T& value) {
  return thrust::transform(on, first, last, to,
                           [test, value](const detail::value_of<In>& x) mutable { return test(x) ? value : x; });
}
template <detail::policy P, class In, class Out, class T>
Out replace_copy(P on, In first, In last, Out to, const T& old, const T& value) {
  return thrust::replace_copy_if(on, first, last, to, placeholders::_1 == old, value);
}

template <detail::policy P, class Indices, class In, class Out>
Out gather(P on, Indices first, Indices last, In from, Out to) {
  return thrust::copy(on, make_permutation_iterator(from, first), make_permutation_iterator(from, last), to);
}
template <detail::policy P, class In, class Indices, class Out>
void scatter(P on, In first, In last, Indices indices, Out to) {
  thrust::copy(on, first, last, make_permutation_iterator(to, indices));
}
template <detail::policy P, class Indices, class Stencil, class In, class Out, class Test = std::identity>
Out gather_if(P on, Indices first, Indices last, Stencil stencil, In from, Out to, Test test = Test()) {
  return thrust::transform_if(on, make_permutation_iterator(from, first), make_permutation_iterator(from, last),
                              stencil, to, identity<detail::value_of<In>>(), test);
}
template <detail::policy P, class In, class Indices, class Stencil, class Out, class Test = std::identity>
void scatter_if(P on, In first, In last, Indices indices, Stencil stencil, Out to, Test test = Test()) {
  thrust::transform_if(on, first, last, stencil, make_permutation_iterator(to, indices),
                       identity<detail::value_of<In>>(), test);
}

template <detail::policy P, class One, class Other> Other swap_ranges(P on, One first, One last, Other second) {
  on.each(last - first, [x = detail::raw(first), y = detail::raw(second)](std::size_t i) {
    const auto kept = detail::at(x, i);
    x[i] = detail::at(y, i), y[i] = kept;
  });
  return second + (last - first);
}
template <detail::policy P, class In> void reverse(P on, In first, In last) {
  thrust::swap_ranges(on, first, first + (last - first) / 2, std::make_reverse_iterator(last));
}
template <detail::policy P, class In, class Out> Out reverse_copy(P on, In first, In last, Out to) {
  return thrust::copy(on, std::make_reverse_iterator(last), std::make_reverse_iterator(first), to);
}

namespace detail {

/// Returns a copy of a range, for an algorithm that overwrites what it has yet to read.
template <class In> auto snapshot(auto on, In first, In last) {
  auto items = on.template temporary<value_of<In>>(last - first);
  thrust::copy(on, first, last, items.data());
  return items;
}

}  // namespace detail

template <detail::policy P, class In, class Out, class Op = minus<>>
Out adjacent_difference(P on, In first, In last, Out to, Op op = Op()) {
  const auto items = detail::snapshot(on, first, last);
  on.each(last - first, [op, in = items.data(), out = detail::raw(to)](std::size_t i) mutable {
    i == 0 ? void(out[0] = in[0]) : void(out[i] = op(in[i], in[i - 1]));
  });
  return to + (last - first);
}

WEFT_THRUST_BY_ITERATORS(for_each)
WEFT_THRUST_BY_ITERATORS(for_each_n)
WEFT_THRUST_BY_ITERATORS(transform)
WEFT_THRUST_BY_ITERATORS(transform_if)
WEFT_THRUST_BY_ITERATORS(tabulate)
WEFT_THRUST_BY_ITERATORS(fill)
WEFT_THRUST_BY_ITERATORS(fill_n)
WEFT_THRUST_BY_ITERATORS(generate)
WEFT_THRUST_BY_ITERATORS(generate_n)
WEFT_THRUST_BY_ITERATORS(sequence)
WEFT_THRUST_BY_ITERATORS(replace)
WEFT_THRUST_BY_ITERATORS(replace_if)
WEFT_THRUST_BY_ITERATORS(replace_copy)
WEFT_THRUST_BY_ITERATORS(replace_copy_if)
WEFT_THRUST_BY_ITERATORS(gather)
WEFT_THRUST_BY_ITERATORS(gather_if)
WEFT_THRUST_BY_ITERATORS(scatter)
WEFT_THRUST_BY_ITERATORS(scatter_if)
WEFT_THRUST_BY_ITERATORS(swap_ranges)
WEFT_THRUST_BY_ITERATORS(reverse)
WEFT_THRUST_BY_ITERATORS(reverse_copy)
WEFT_THRUST_BY_ITERATORS(adjacent_difference)

/// Unlike the other algorithms, this one may have one end on the host and the other on the device.
template <class In, class Out> Out copy(In first, In last, Out to) {
  using detail::side, detail::side_of;
  using T = detail::value_of<In>;
  if constexpr (side_of<In> == side::host && side_of<Out> == side::device) {
    const weft::queue q = weft::queue_of(nullptr);
    std::vector<weft::detail::storage_for<T>> items;
    for (; first != last; ++first) ::new (&items.emplace_back()) T(*first);
    detail::staged<T, decltype(detail::raw(to))> out(q, detail::raw(to), items.size());
    q.copy(std::span(reinterpret_cast<const T*>(items.data()), items.size()), out.span());
    out.store();
    return to + items.size();
  } else if constexpr (side_of<In> == side::device && side_of<Out> == side::host) {
    const weft::queue q = weft::queue_of(nullptr);
    const auto items = q.read(detail::stage(q, detail::raw(first), last - first).load());
    return std::copy(items.begin(), items.end(), to);
  } else if constexpr (side_of<Out> == side::host) {
    return std::copy(first, last, to);
  } else {
    return thrust::copy(device, first, last, to);
  }
}
template <class In, class Out> Out copy_n(In first, std::size_t count, Out to) {
  return thrust::copy(first, first + count, to);
}

}  // namespace thrust
