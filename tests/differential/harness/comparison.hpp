// One kernel's inputs, its result on the host, and how a device's differs.
#pragma once

#include "case.hpp"

#include <string>
#include <vector>

namespace differential {

class Comparison {
 public:
  /// Runs the kernel on the host. Throws if the result depends on the order of the threads.
  explicit Comparison(const Case& test);

  /// Runs it on a device, and names the first element that differs. Empty if none does.
  std::string difference_on(const weft::queue& q) const;

 private:
  using Bytes = std::vector<u8>;

  Arguments arguments_for(const u8* input, u8* output, u8* scratch) const;
  std::string first_difference(const Bytes& output) const;

  const Case& test_;
  Arguments arguments_ = {};
  Bytes input_, initial_output_, expected_;
};

}  // namespace differential
