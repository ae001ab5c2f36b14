// The assertion of the test programs that do without GoogleTest.
#pragma once

#include <cstdio>
#include <cstdlib>

#define REQUIRE(condition) ((condition) ? void() : fail_requirement(#condition, __FILE__, __LINE__))

[[noreturn]] inline void fail_requirement(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "%s:%d: %s is false\n", file, line, condition);
  std::_Exit(EXIT_FAILURE);
}
