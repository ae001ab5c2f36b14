// How a generated kernel describes itself to the program that runs it.
#pragma once

#include <weft/weft.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

// The targets that the kernels are compiled for: empty for all, or "host" for none.
#ifndef DIFFERENTIAL_TARGETS
#define DIFFERENTIAL_TARGETS ""
#endif

namespace differential {

inline constexpr std::string_view targets = DIFFERENTIAL_TARGETS;  // NOLINT(readability-redundant-string-init)

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using u128 = unsigned __int128;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using i128 = __int128;

/// The buffers and the arrays start as random bytes.
struct Arguments {
  const void* input;
  void* output;
  void* scratch;  ///< is not compared, since it holds padding
  u32 zero;       ///< lets an assertion hold without the compiler knowing
  u32 words[8];
  u8 bytes[8];
  void (*callback)();  ///< is null, or has the type that the kernel casts it to
};

/// An array in the output, for naming a difference.
struct Field {
  const char* name;
  u32 offset;
  u32 element_bytes;
  u32 row_length;
};

struct Case {
  u64 seed;
  u32 number;
  weft::grid grid;
  u32 input_bytes, output_bytes, scratch_bytes;
  bool needs_int64_atomics;
  std::span<const Field> fields;
  void (*call)(Arguments);
  void (*launch)(const weft::queue&, const weft::grid&, const Arguments&);
  /// Runs on the host before each launch. It sets globals, and makes the objects and pointers that the kernel is given.
  void (*prepare)(u32 launch, void* input, Arguments&) = nullptr;
  u32 launches = 1;
};

template <void (*Kernel)(Arguments)> struct Bound {
  void operator()() const { Kernel(arguments); }

  Arguments arguments;
};

template <void (*Kernel)(Arguments)>
void launch(const weft::queue& q, const weft::grid& grid, const Arguments& arguments) {
  if constexpr (targets != "host") q.launch(grid, Bound<Kernel>{arguments});
}

/// A static one adds a translation unit's kernels to the program.
struct Registration {
  Registration(u32 batch, std::span<const Case* const> cases);
};

}  // namespace differential
