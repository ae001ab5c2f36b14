// A library whose one function meets several things that no kernel can use.
#pragma once

#include <cstdlib>
#include <ctime>

namespace vendor {

inline int seed() { return std::rand() + static_cast<int>(std::time(nullptr)) + *std::getenv("SEED"); }

}  // namespace vendor
