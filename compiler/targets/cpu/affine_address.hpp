// How an address moves from one row, plane, group or iteration to the next.
//
// The answers only steer prefetches and yields, so they may be wrong where arithmetic wraps. How an address differs
// between the lanes of one vector decides what the code does, and is exact: that is its `LanePattern`.
#pragma once

#include "compiler/ir/evolution.hpp"

namespace weft::compiler {

/// A sum of terms. Each is a number times some variables, which `AffineAddresses` numbers.
class Polynomial {
 public:
  using Variables = SmallVector<unsigned, 4>;  ///< sorted

  explicit Polynomial(double number = 0, const Variables& variables = {});

  bool is_zero() const { return terms_.empty(); }
  std::size_t size() const { return terms_.size(); }
  /// Returns the polynomial's value, or nothing if it has a variable.
  std::optional<double> constant() const;

  void add(const Polynomial& other, double times = 1);
  Polynomial operator*(const Polynomial& other) const;
  Polynomial derivative(unsigned variable) const;
  Polynomial with(unsigned variable, double value) const;
  /// Returns the quotient of this polynomial and `unit`, judging only by the highest-degree term of `unit`.
  double multiple_of(const Polynomial& unit) const;

  friend bool operator==(const Polynomial&, const Polynomial&) = default;

 private:
  void add_term(const Variables& variables, double number);

  std::map<Variables, double> terms_;  ///< none is zero
};

/// An address and its strides, all in bytes.
struct AffineAddress {
  Polynomial value;
  Polynomial per_row, per_plane;  ///< strides along the launch's y and z axes
  bool has_rows_in_group;         ///< the address differs between the rows of one group
  Polynomial per_group;           ///< stride between groups along x; assumes a typical group size unless it is fixed
  Polynomial per_iteration;       ///< stride of the innermost loop around the access
};

/// Reads LLVM's scalar evolution of a step's addresses as polynomials in the thread's position, the loops' iterations,
/// and whatever values it cannot see through.
class AffineAddresses {
 public:
  explicit AffineAddresses(Function& step);

  /// Returns the address of a load or a store.
  AffineAddress of(Instruction& access);

 private:
  const Polynomial& expand(const SCEV* expression);
  Polynomial expand_uncached(const SCEV* expression);
  Polynomial expand_unknown(Value& value);
  unsigned variable_for(const void* identity);

  Function& step_;
  LoopInfo loops_;
  Evolution evolution_;
  std::map<const SCEV*, Polynomial> known_;
  DenseMap<const void*, unsigned> variables_;
};

}  // namespace weft::compiler
