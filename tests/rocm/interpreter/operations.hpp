// What vector instructions compute in each lane, by their names without the prefix.
#pragma once

#include "tests/rocm/interpreter/wave.hpp"

#include <type_traits>

namespace weft_test::amd {

using f16 = _Float16;

/// The low and the high word of each lane's value.
using Input = std::array<const Row*, 2>;

struct Output {
  std::array<Row, 2> words;
  u64 flags;
};

struct Operation {
  /// Computes the lanes from `first` to before `end`.
  void (*apply)(const Input* inputs, Output& output, u32 first, u32 end);
  std::optional<Type> result;
  bool has_flag;  ///< a bit for each lane, such as a comparison's result or a carry
  std::vector<Type> sources;
};

template <class T> struct Flagged {
  T value;
  bool flag;
};

/// As a parameter, the lane's own number.
enum class Lane : u32 {};  // NOLINT(performance-enum-size): it is read from a register's word

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, u64,
                                  std::conditional_t<sizeof(T) == 4, u32, std::conditional_t<sizeof(T) == 2, u16, u8>>>;
template <class T> BitsOf<T> bits_of(T value) { return std::bit_cast<BitsOf<T>>(value); }
template <class T> T from_bits(u64 bits) { return std::bit_cast<T>(static_cast<BitsOf<T>>(bits)); }

template <class T> constexpr Type type_of() {
  if (std::is_same_v<T, bool>) return {1, Type::mask};
  if (std::is_same_v<T, Lane>) return {32, Type::lane_number};
  return {sizeof(T) * 8, !std::is_integral_v<T> ? Type::real
                         : std::is_signed_v<T>  ? Type::signed_integer
                                                : Type::unsigned_integer};
}

/// As in an instruction's name: "_f32".
template <class T> std::string suffix_of() {
  return std::string("_") + "uif"[type_of<T>().kind] + std::to_string(sizeof(T) * 8);
}

class Operations {
 public:
  /// The function's parameters and result give the operands' types. `bool` stands for a lane's bit of a mask.
  template <class Function> void add(const std::string& name, Function /*stateless*/) {
    by_name_.emplace(name, describe<Function>(&Function::operator()));
  }

  void alias(const std::string& other, const std::string& name) { by_name_.emplace(other, by_name_.at(name)); }

  const Operation& operator[](const std::string& name) const {
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) unknown();
    return found->second;
  }

 private:
  template <class T> static T read(const Input& input, u32 lane) {
    return from_bits<T>(sizeof(T) == 8 ? (*input[0])[lane] | u64{(*input[1])[lane]} << 32 : (*input[0])[lane]);
  }

  template <class T> static void write(T value, Output& output, u32 lane, u64& /*flags*/) {
    output.words[0][lane] = static_cast<u32>(bits_of(value));
    if constexpr (sizeof(T) == 8) output.words[1][lane] = bits_of(value) >> 32;
  }
  static void write(bool flag, Output& /*output*/, u32 lane, u64& flags) { flags |= u64{flag} << lane; }
  template <class T> static void write(Flagged<T> both, Output& output, u32 lane, u64& flags) {
    write(both.value, output, lane, flags);
    write(both.flag, output, lane, flags);
  }

  template <class Function, class... Sources, std::size_t... Index>
  static void apply(const Input* inputs, Output& __restrict output, u32 first, u32 end,
                    std::index_sequence<Index...> /*each*/) {
    u64 flags = 0;
    for (u32 lane = first; lane < end; ++lane)
      write(Function{}(read<Sources>(inputs[Index], lane)...), output, lane, flags);
    output.flags = flags;
  }

  template <class Function, class Result, class... Sources>
  static Operation describe(Result (Function::* /*call*/)(Sources...) const) {
    const auto each_lane = [](const Input* inputs, Output& output, u32 first, u32 end) {
      apply<Function, Sources...>(inputs, output, first, end, std::index_sequence_for<Sources...>());
    };
    if constexpr (requires { Result::flag; }) {
      return {each_lane, type_of<decltype(Result::value)>(), true, {type_of<Sources>()...}};
    } else if constexpr (std::is_same_v<Result, bool>) {
      return {each_lane, std::nullopt, true, {type_of<Sources>()...}};
    } else {
      return {each_lane, type_of<Result>(), false, {type_of<Sources>()...}};
    }
  }

  std::map<std::string, Operation> by_name_;
};

void add_integer_operations(Operations& table);
void add_real_operations(Operations& table);

/// All of them. Those that saturate under the modifier `clamp` are there again with " clamp".
inline const Operations& operations() {
  static const Operations& all = *[] {
    auto* const table = new Operations;
    add_integer_operations(*table);
    add_real_operations(*table);
    return table;
  }();
  return all;
}

}  // namespace weft_test::amd
