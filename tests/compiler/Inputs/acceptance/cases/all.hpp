#pragma once
#include "count_zeros.hpp"
#include "float_int_convert.hpp"
#include "irreducible_goto.hpp"
#include "local_array_index.hpp"
#include "loop_swap.hpp"
#include "nan_compare.hpp"
#include "narrow_ints.hpp"
#include "nested_exits.hpp"
#include "pointer_select.hpp"
#include "signed_remainder.hpp"
#include "struct_padding.hpp"
#include "struct_return.hpp"
#include "switch_fallthrough.hpp"
#include "wide_multiply.hpp"

#define CASES(X)        \
  X(count_zeros)        \
  X(float_int_convert)  \
  X(irreducible_goto)   \
  X(local_array_index)  \
  X(loop_swap)          \
  X(nan_compare)        \
  X(narrow_ints)        \
  X(nested_exits)       \
  X(pointer_select)     \
  X(signed_remainder)   \
  X(struct_padding)     \
  X(struct_return)      \
  X(switch_fallthrough) \
  X(wide_multiply)
