// Prints what the check device says of each case.
#pragma once

#include <weft/weft.hpp>

#include <cstdio>
#include <vector>

template <class Case> void run(const char* name, const Case& body) {
  try {
    const weft::queue q;
    body(q);
    q.wait();
    std::printf("%s: clean\n", name);
  } catch (const weft::error& found) {
    std::printf("%s: %s%s\n", name, found.code() == weft::errc::kernel_failed ? "" : "NOT A FINDING: ", found.what());
  }
}

template <class T = int> weft::buffer<T> zeros(const weft::queue& q, std::size_t count) {
  return weft::buffer(q, std::vector<T>(count));
}

#define CASE(kernel, ...) run(#kernel, [&](const weft::queue& q) { q.launch<kernel>(__VA_ARGS__); })
