// What libc++ keeps in its shared library works in kernels, and so do error paths through its streams.
// RUN: weft++ -stdlib=libc++ -O2 --weft-targets=cpu %s -o %t && env WEFT_DEVICE=cpu %t | FileCheck %s
#include <weft/weft.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdio>
#include <iostream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

using Values = std::array<std::size_t, 4>;

Values values_for(std::size_t i) {
  std::array<char, 200> text{};
  for (std::size_t k = 0; k < text.size(); ++k) text[k] = static_cast<char>((i + k) * 2654435761U >> 9);
  // The host's library may be older than its headers, which have the same function.
  const std::size_t hash = weft::on(weft::target::host) ? std::__murmur2_or_cityhash<std::size_t>()(text.data(), i)
                                                        : std::hash<std::string_view>()({text.data(), i});
  std::sort(text.data(), text.data() + i);
  std::size_t sorted = 0, decimal = 0;
  for (const char letter : text) sorted = sorted * 31 + std::toupper(static_cast<unsigned char>(letter));
  const std::string digits = std::to_string(static_cast<long>(hash) >> i % 64);
  for (const char digit : digits) decimal = decimal * 31 + digit;
  return {hash, sorted, decimal, std::__next_prime(i * i)};
}

int checked(int x) {
  // NOLINTNEXTLINE(performance-avoid-endl): error paths that use it are what is tested
  if (x == -1) std::cerr << "bad value " << x << std::endl, std::abort();
  if (x == -2) throw std::range_error("bad value " + std::to_string(x) + "!");
  if (x == -3) {
    std::ostringstream message;
    message << "bad value " << x;
    throw std::domain_error(message.str());
  }
  return x;
}

int main() {
  const weft::queue q;
  weft::buffer<Values> out(q, 200);
  q.for_each(out.size(), [out = out.data()](std::size_t i) { out[i] = values_for(i); });
  const std::vector<Values> got = q.read(out);
  for (std::size_t i = 0; i < got.size(); ++i)
    if (got[i] != values_for(i)) return 1;

  // CHECK: abort() was called at {{.*}}: bad value -1, in group
  // CHECK: std::range_error was thrown at {{.*}}: bad value -2!, in group
  // CHECK: std::domain_error was thrown at {{.*}}: bad value -3, in group
  for (const int x : {-1, -2, -3}) {
    try {
      q.for_each(1, [x](std::size_t) { checked(x); });
      q.wait();
    } catch (const weft::error& error) {
      std::puts(error.what());
    }
  }
}
