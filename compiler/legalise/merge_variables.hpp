// Keeps the number of objects that one access may reach small.
#pragma once

#include "compiler/analysis/points_to.hpp"

namespace weft::compiler {

/// Joins the variables that one access may reach into one variable, where that access may reach many objects. Each
/// object costs a branch at the access, so code would otherwise grow with the square of a kernel whose variables'
/// addresses meet, as they do in the heap. Returns whether it joined any, which makes `points_to` stale.
///
///   before:  %a = alloca [32 x i8];  %b = alloca [32 x i8]
///   after:   %both = alloca [64 x i8];  %a = %both;  %b = %both + 32
bool merge_variables(Function& function, const PointsTo& points_to);

}  // namespace weft::compiler
