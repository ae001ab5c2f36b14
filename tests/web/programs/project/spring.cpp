#include "spring.hpp"

#include <stdexcept>

namespace {

int stiffness = 4;

int halved(int stretch) { return force(stretch) / 2; }

}  // namespace

int force(int stretch) {
  if (stretch < 0) throw std::domain_error("the spring is compressed");
  return stiffness * stretch;
}

Law softer_law() {
  stiffness = 6;
  return halved;
}
