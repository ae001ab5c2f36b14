// Records formulas, at compile time, as programs for a machine that computes with 127-bit significands.
//
// Most shader compilers inline every call, and one operation on such numbers takes hundreds of instructions. As a
// program, a function of <cmath> is only a table, and the code that runs it has each operation once.
#pragma once

#include "compiler/devicelib/math/soft_format.hpp"

#include <array>
#include <span>

namespace wide {

using Wide = Soft<Uint128>;

/// A `Wide` without padding or narrow members, for tables.
struct StoredWide {
  std::uint64_t high, low;
  std::int32_t exponent;
  std::uint32_t is_negative;

  constexpr Wide value() const { return {Uint128{high} << 64 | low, exponent, is_negative != 0}; }
};

constexpr Wide two_to_the(int exponent) { return {Uint128{1} << Wide::point, exponent, false}; }
inline constexpr Wide negative_zero{0, zero_exponent, true};

/// Every step computes ±left * right + addend. This says what it then does with that number.
enum class Action : std::uint8_t {
  keep,
  keep_and_repeat,  ///< runs `count` times, each with the next constant as the addend, which is Horner's rule
  nearest_whole,
  exponent,
  power_of_two,
  sign,  ///< 1 or -1, also for a zero
  estimate_reciprocal,
  estimate_reciprocal_root,
  word_of_two_over_pi,  ///< the value of that group of 64 bits
  jump_if_below_zero,   ///< to step number `count`
  jump_unless_below_zero,
  finish,
  finish_with_nan,
};

/// The registers that are set when a program starts.
enum Register : std::uint8_t { one_register, zero_register, x_register, y_register, first_free_register };

struct Step {
  std::uint32_t action : 4, negates : 1, left : 5, right : 5, addend : 5, result : 12;
  std::uint32_t constant : 16;  ///< replaces `addend`, unless it is 0
  std::uint32_t count : 16;
};

class Recorder;

/// A constant, or a register that is free again once the object is gone. Copying and assigning record a step.
class Value {
 public:
  constexpr Value(Wide constant) : constant_(constant) {}
  constexpr Value(const StoredWide& constant) : constant_(constant.value()) {}
  constexpr Value(double constant)
      : constant_(Binary64::unpack(std::bit_cast<std::uint64_t>(constant)).resized<Uint128>()) {}
  constexpr Value(const Value& other);
  constexpr Value(Value&& other) noexcept
      : recorder_(std::exchange(other.recorder_, nullptr)), register_(other.register_), constant_(other.constant_) {}
  constexpr Value& operator=(const Value& other);
  constexpr ~Value();

  /// Records a step. `a` or `b` or `c` must be a register.
  static constexpr Value of(Action action, const Value& a, const Value& b = 1, const Value& c = negative_zero,
                            bool negates = false);

  friend constexpr Value operator*(const Value& a, const Value& b) { return of(Action::keep, a, b); }
  friend constexpr Value operator+(const Value& a, const Value& b) { return of(Action::keep, a, 1, b); }
  friend constexpr Value operator-(const Value& a) { return of(Action::keep, a, 1, negative_zero, true); }
  friend constexpr Value operator-(const Value& a, const Value& b) {
    return b.recorder_ == nullptr ? a + -b.constant_ : of(Action::keep, b, 1, a, true);
  }

 private:
  friend Recorder;

  constexpr Value(Recorder& recorder, unsigned place) : recorder_(&recorder), register_(place) {}

  Recorder* recorder_ = nullptr;  ///< null for a constant
  unsigned register_ = 0;
  Wide constant_{};
};

constexpr Value multiply_add(const Value& a, const Value& b, const Value& c) {
  return Value::of(Action::keep, a, b, c);
}
/// c - a * b
constexpr Value subtract_product(const Value& c, const Value& a, const Value& b) {
  return Value::of(Action::keep, a, b, c, true);
}

class Recorder {
 public:
  std::array<Step, 4096> steps{};
  std::array<StoredWide, 256> constants{};
  unsigned step_count = 0, constant_count = 1, register_count = 0;

 protected:
  /// A recorded jump, which is taken if a condition fails and has yet to learn where to.
  struct Condition {
    unsigned step;
  };

  /// Coefficients in `constants`, from the highest power down.
  struct Series {
    unsigned first, count;
  };

  constexpr Value argument(Register place) { return {*this, place}; }

  constexpr Value variable(const Value& initial) {
    Value result = fresh();
    assign(result, initial);
    return result;
  }

  constexpr Condition less(const Value& a, const Value& b) { return test(Action::jump_unless_below_zero, a, b); }
  constexpr Condition at_least(const Value& a, const Value& b) { return test(Action::jump_if_below_zero, a, b); }
  constexpr Condition is_zero(const Value& x) { return {add(Action::jump_if_below_zero, 0, x, x, 0, true)}; }
  constexpr Condition is_not_zero(const Value& x) { return {add(Action::jump_unless_below_zero, 0, x, x, 0, true)}; }

  constexpr void when(Condition condition, const auto& body) {
    body();
    steps[condition.step].count = step_count;
  }

  constexpr void repeat_while(const auto& condition, const auto& body) {
    const unsigned start = step_count;
    when(condition(), [&] {
      body();
      steps[add(Action::jump_unless_below_zero, 0, 1, 1, negative_zero)].count = start;
    });
  }

  constexpr void finish(const Value& result) { add(Action::finish, 0, negative_zero, 1, result); }
  constexpr void finish_if(Condition condition, const Value& result) {
    when(condition, [&] { finish(result); });
  }
  constexpr void finish_with_nan_if(Condition condition) {
    when(condition, [&] { add(Action::finish_with_nan, 0, 1, 1, negative_zero); });
  }
  constexpr void assign_if(Condition condition, Value& target, const Value& value) {
    when(condition, [&] { target = value; });
  }

  constexpr Series store(std::span<const StoredWide> coefficients) {
    const Series series{constant_count, static_cast<unsigned>(coefficients.size())};
    for (unsigned i = series.count; i-- > 0;) constants[constant_count++] = coefficients[i];
    first_single_constant_ = constant_count;
    return series;
  }

  constexpr Value polynomial(Series series, const Value& x) {
    Value sum = variable(0);
    Step& step = steps[add(Action::keep_and_repeat, sum.register_, sum, x, negative_zero)];
    step.constant = series.first;
    step.count = series.count;
    return sum;
  }

 private:
  friend Value;

  constexpr Value fresh() {
    const auto place = static_cast<unsigned>(std::countr_one(used_registers_));
    used_registers_ |= 1U << place;  // A thirty-third register would not compile.
    register_count = std::max(register_count, place + 1);
    return {*this, place};
  }

  constexpr void assign(const Value& target, const Value& source) {
    add(Action::keep, target.register_, negative_zero, 1, source);
  }

  constexpr Condition test(Action jump, const Value& a, const Value& b) {
    return {b.recorder_ == nullptr ? add(jump, 0, a, 1, -b.constant_) : add(jump, 0, b, 1, a, true)};
  }

  static constexpr bool has_register(const Value& value) {
    return value.recorder_ != nullptr || value.constant_ == two_to_the(0) || value.constant_ == negative_zero;
  }

  static constexpr unsigned register_of(const Value& value) {
    return value.recorder_ != nullptr ? value.register_
                                      : unsigned{value.constant_.is_zero() ? zero_register : one_register};
  }

  constexpr unsigned index_of(Wide constant) {
    for (unsigned i = first_single_constant_; i < constant_count; ++i)
      if (constants[i].exponent == constant.exponent && constants[i].value() == constant) return i;
    constants[constant_count] = {upper_half(constant.significand), lower_half(constant.significand), constant.exponent,
                                 constant.is_negative};
    return constant_count++;
  }

  /// Records a step, and returns its number.
  constexpr unsigned add(Action action, unsigned result, const Value& a, const Value& b, const Value& c,
                         bool negates = false) {
    if (!has_register(a)) return add(action, result, variable(a), b, c, negates);
    if (!has_register(b)) return add(action, result, a, variable(b), c, negates);
    steps[step_count] = {static_cast<unsigned>(action),
                         negates,
                         register_of(a),
                         register_of(b),
                         register_of(c),
                         result,
                         has_register(c) ? 0 : index_of(c.constant_),
                         0};
    return step_count++;
  }

  std::uint32_t used_registers_ = (1U << first_free_register) - 1;
  unsigned first_single_constant_ = 1;
};

constexpr Value::Value(const Value& other)
    : Value(other.recorder_ != nullptr ? other.recorder_->variable(other) : Value(other.constant_)) {}

// NOLINTNEXTLINE(bugprone-unhandled-self-assignment): the step copies a register to itself
constexpr Value& Value::operator=(const Value& other) {
  recorder_->assign(*this, other);
  return *this;
}

constexpr Value::~Value() {
  if (recorder_ != nullptr && register_ >= first_free_register) recorder_->used_registers_ &= ~(1U << register_);
}

constexpr Value Value::of(Action action, const Value& a, const Value& b, const Value& c, bool negates) {
  Recorder& recorder = *(a.recorder_ != nullptr ? a.recorder_ : b.recorder_ != nullptr ? b.recorder_ : c.recorder_);
  Value result = recorder.fresh();
  recorder.add(action, result.register_, a, b, c, negates);
  return result;
}

}  // namespace wide
