// One kernel's inputs, its result on the host, and how a device's differs.
#pragma once

#include "case.hpp"
#include "host_grid.hpp"

#include <string>
#include <vector>

namespace differential {

class Comparison {
 public:
  using Bytes = std::vector<u8>;
  using Outputs = std::vector<Bytes>;  ///< one for each launch

  explicit Comparison(const Case& test);

  /// Throws if the result depends on the order of the threads.
  Outputs run_on_host() const;
  Outputs run_on(const weft::queue& q) const;

  /// Names the first element that differs. Empty if none does.
  std::string first_difference(const Outputs& actual, const Outputs& expected) const;

 private:
  struct Prepared {
    Bytes input;
    Arguments arguments;
  };

  Prepared prepare(u32 launch) const;
  Outputs run_in_order(host::Order order) const;
  std::string first_difference(const Bytes& actual, const Bytes& expected) const;

  const Case& test_;
  Arguments arguments_ = {};
  Bytes input_, initial_output_;
};

}  // namespace differential
