// Seeded inputs, and comparing a function on a device with the same function on the host.
#pragma once

#include <weft/host/buffer.hpp>
#include <weft/kernel/random.hpp>
#include <weft/testing/compare.hpp>

#include <new>
#include <tuple>
#include <vector>

namespace weft::test {

/// A generator of any number of type `T`: often a limit or another special value, and otherwise a number of any
/// magnitude. A generator is any function object that makes a value from a `philox&`.
template <class T> struct any {
  static_assert(std::numeric_limits<T>::is_specialized, "weft: this type needs a generator of your own");

  /// Returns the next value.
  T operator()(philox& random) const {
    WEFT_PRECISE_MATH
    using limits = std::numeric_limits<T>;
    const std::uint32_t kind = random() % 4;
    if constexpr (std::is_same_v<T, bool>) {
      return kind < 2;
    } else if constexpr (limits::is_integer) {
      const T special[] = {0, 1, static_cast<T>(-1), limits::min(), limits::max()};
      if (kind == 0) return special[random() % std::size(special)];
      const auto bits = static_cast<T>(random.bits64());
      return kind == 1 ? bits : static_cast<T>(bits >> random() % limits::digits);
    } else {
      // A constant array keeps its infinity and NaN under -ffinite-math-only.
      static constexpr T special[] = {
          T(0), T(0.5F), T(1), T(2), limits::min(), limits::max(), limits::infinity(), limits::quiet_NaN()};
      const int exponent =
          kind == 1 ? random.integer(limits::min_exponent - 1, limits::max_exponent - 2) : random.integer(-4, 6);
      const T magnitude = kind == 0 ? special[random() % std::size(special)]
                                    : static_cast<T>(std::ldexp(1 + random.uniform<double>(), exponent));
      return random() % 2 == 0 ? magnitude : -magnitude;
    }
  }
};

/// A generator of numbers that are uniformly distributed from `min` to `max`.
template <class T> struct between {
  /// Returns the next value.
  T operator()(philox& random) const {
    if constexpr (std::is_integral_v<T>) {
      return random.integer(min, max);
    } else {
      return static_cast<T>(random.uniform<double>(min, max));
    }
  }

  /// The bounds. For floating-point numbers, `max` itself is drawn only through rounding.
  T min, max;
};

/// Deduces the type of the numbers from the bounds.
template <class T> between(T, T) -> between<T>;

/// Returns `count` values from a generator. A seed gives the same values on every machine.
template <class Generator> auto generate(std::size_t count, const Generator& generator, std::uint64_t seed = 1) {
  philox random(seed);
  std::vector<decltype(generator(random))> values;
  values.reserve(count);
  while (values.size() < count) values.push_back(generator(random));
  return values;
}

/// The options of `compare_with_host`.
struct trial {
  std::size_t count = 1000;  ///< The number of calls to compare.
  std::uint64_t seed = 1;    ///< The seed of the generated arguments.
  tolerance within = {};     ///< How far the device's results may be from the host's.
};

/// Calls a lambda in a kernel and on the host, with a generator's value for each parameter, and compares the results.
/// With no generators, each parameter gets `any` of its type.
template <class Function, class... Generators>
result compare_with_host(const queue& q, const Function& function, const trial& options = {},
                         const Generators&... generators) {
  if constexpr (sizeof...(Generators) == 0) {
    return [&]<class... Parameters>(detail::type_list<Parameters...>) {
      static_assert(sizeof...(Parameters) != 0,
                    "weft: the function needs parameters whose types are not auto, or generators");
      return test::compare_with_host(q, function, options, any<std::remove_cvref_t<Parameters>>{}...);
    }(typename detail::signature<Function>::parameters{});
  } else {
    const auto draw = [&](philox& random) {
      return std::tuple<decltype(generators(random))...>{generators(random)...};
    };
    const auto inputs = test::generate(options.count, draw, options.seed);
    using output = std::remove_cvref_t<decltype(std::apply(function, inputs[0]))>;
    const buffer on_device(q, inputs);
    buffer<output> outputs(q, inputs.size());
    q.for_each(inputs.size(), [function, in = on_device.data(), out = outputs.data()](std::size_t i) {
      ::new (static_cast<void*>(out + i)) output(std::apply(function, in[i]));
    });
    std::vector<output> expected;
    expected.reserve(inputs.size());
    for (const auto& arguments : inputs) expected.push_back(std::apply(function, arguments));
    return detail::compare_elements(q.read(outputs), expected, options.within, [&](std::ostream& out, std::size_t i) {
      detail::print(out << "the result for ", inputs[i]);
    });
  }
}

}  // namespace weft::test
