// From source or a .metallib file to a pipeline. The caller holds an autorelease pool.
#pragma once

#include "runtime/backends/metal/gpu.hpp"

namespace weft::runtime::metal {

class Library {
 public:
  /// Compiles source without fast math. An error names `subject`, and includes the compiler's log.
  static Library compile(const Gpu& gpu, const std::string& source, UInt language_version, const std::string& subject);
  static Library load(const Gpu& gpu, const std::string& path);

  /// Returns the function with this name, or null if the library has none.
  Owned function(const std::string& name) const;
  /// Returns a function with its `uint` function constant at `index` set to `value`.
  Owned specialised_function(const std::string& name, UInt index, std::uint32_t value) const;

 private:
  explicit Library(Owned object) : object_(std::move(object)) {}

  Owned object_;
};

struct Pipeline {
  /// Unless `group_threads` is 0, the compiler uses few enough registers for groups of that size.
  Pipeline(const Gpu& gpu, const Owned& function, UInt group_threads, const std::string& subject);

  Owned state;
  UInt max_group_threads = 0;
};

}  // namespace weft::runtime::metal
