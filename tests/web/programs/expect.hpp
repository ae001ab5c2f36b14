// The checks of the programs that run in a page. A program that prints no error and ends with 0 has passed.
#pragma once

#include <weft/weft.hpp>

#include <cstdio>
#include <string_view>

#define EXPECT(...) ((__VA_ARGS__) ? 0 : std::fprintf(stderr, "line %d: not true: %s\n", __LINE__, #__VA_ARGS__))

template <class Work> bool throws(weft::errc code, std::string_view text, const Work& work) {
  try {
    work();
  } catch (const weft::error& problem) {
    if (problem.code() == code && std::string_view(problem.what()).find(text) != std::string_view::npos) return true;
    std::fprintf(stderr, "another error: %s\n", problem.what());
  }
  return false;
}
