// A process finds its devices once, so each test of the stand-in's chips has one of its own.
#pragma once

#include <weft/contract/error.hpp>

#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>

namespace weft_test {

template <class Body> [[noreturn]] void run_and_exit(const char* chips, const Body& body) {
  setenv("WEFT_STAND_IN_CHIPS", chips, 1);
  try {
    std::fputs(std::string(body()).c_str(), stderr);
  } catch (const weft::error& thrown) {
    std::fputs(thrown.what(), stderr);
  }
  std::exit(0);
}

/// `body` gives or throws a text that matches `pattern`.
template <class Body> void expect_on(const char* chips, const Body& body, const std::string& pattern) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(run_and_exit(chips, body), testing::ExitedWithCode(0), pattern);
}

}  // namespace weft_test
