// What the tests of other people's libraries share.
#pragma once

#include <weft/testing.hpp>
#include <weft/weft.hpp>

#include <string>

namespace library_test {

/// What `main` returns.
inline int status = 0;

template <class Body> void on_every_device(const std::string& name, const Body& body) {
  if (!weft::test::on_every_device(name, body)) status = 1;
}

/// Checks that a function gives the same results in a kernel as on the host.
template <class Function, class... Generators>
void compare(const std::string& name, const weft::test::trial& trial, const Function& function,
             const Generators&... generators) {
  on_every_device(
      name, [&](const weft::queue& q) { return weft::test::compare_with_host(q, function, trial, generators...); });
}

}  // namespace library_test
