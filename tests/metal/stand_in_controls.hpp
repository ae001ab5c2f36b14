// What the stand-in offers to tests, beside Metal's own API.
#pragma once

#include <gtest/gtest.h>

#include <dlfcn.h>
#include <cstdlib>

#define SKIP_WITHOUT_STAND_IN() \
  if (std::getenv("WEFT_METAL_FRAMEWORK") == nullptr) GTEST_SKIP() << "it needs the stand-in"

namespace weft_test {

/// Calls `count_alive(class_name)`, `count_commits()` or `fail_next(description)`.
template <class Result, class... Arguments> Result ask_stand_in(const std::string& name, Arguments... arguments) {
  void* const library = dlopen(std::getenv("WEFT_METAL_FRAMEWORK"), RTLD_NOW);
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(library, ("stand_in_" + name).c_str()))(arguments...);
}

}  // namespace weft_test
