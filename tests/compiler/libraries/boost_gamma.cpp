// One of Boost.Math's functions on the devices whose drivers take long to compile the software for long double.
// REQUIRES: full, boost
// RUN: weft++ --weft-targets=%one_cpu,check,vulkan,opencl -I%inputs %s -o %t && %t
#include "libraries.hpp"

#include <boost/math/special_functions/gamma.hpp>

int main() {
  library_test::compare(
      "tgamma", {.count = 64, .within = {.relative = 1e-13}}, [](double x) { return boost::math::tgamma(x); },
      weft::test::between(-8.0, 30.0));
  return library_test::status;
}
