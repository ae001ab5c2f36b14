// How a running kernel tells the host that it failed, and what it printed.
//
// Device code includes this too, so it holds nothing but layouts.
#pragma once

#include <cstdint>

namespace weft::image {

/// What a launch passes beside the argument block, to a variant that `takes_context`.
struct LaunchContext {
  std::uint64_t failure;         ///< device address of the queue's `FailureRecord`, if it `can_fail`
  std::uint64_t output;          ///< device address of the queue's `OutputHeader`, if it `prints`
  std::uint32_t launch;          ///< differs from the queue's recent launches; never 0
  std::uint32_t kernel;          ///< the runtime's number for this variant, which reports repeat
  std::uint32_t device_version;  ///< for `weft::target_version()`
  std::uint32_t dynamic_shared_bytes;
};

/// Stands in for an index into `Variant::texts` where a text is known only at run time.
inline constexpr std::uint32_t inline_text = 0xffffffff;

/// A queue's record of a failed thread. It starts as zeros, and the first thread to fail claims it and fills it in.
struct FailureRecord {
  std::uint32_t claimed;
  std::uint32_t failed_launch;  ///< the latest launch that failed, so that its polling loops end
  std::uint32_t kernel;
  std::uint32_t text;  ///< index of what failed and where
  std::uint32_t group[3];
  std::uint32_t thread[3];
  char detail[216];  ///< a message known only at run time; NUL-terminated, and may be empty
};

/// The header of a queue's printed output. It starts as zeros, and is followed by `output_capacity` words of records.
///
/// A record is 32-bit words: its length in words, `LaunchContext::kernel`, the format as a text, and
/// then what each conversion consumes, in order (a `*` width or precision too). A number or a `%p`
/// takes two words, low first: an integer zero-extended from its promoted type, or a double's bits.
/// A text, and so a `%s`, is an index; or `inline_text`, a length in bytes, and those bytes padded
/// to whole words. A record of length 0 ends the output early.
struct OutputHeader {
  std::uint32_t used;     ///< words reserved; passes the capacity when a record did not fit
  std::uint32_t dropped;  ///< calls whose record did not fit
};

inline constexpr std::uint32_t output_capacity = 1U << 20;

}  // namespace weft::image
