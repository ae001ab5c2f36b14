// Shows how far the picture has come.
#pragma once

#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <string>

namespace tracer {

/// Redraws a bar on a terminal. A log gets one line for each quarter instead.
inline void show_progress(std::uint32_t done, std::uint32_t total) {
  constexpr std::uint32_t bar_width = 40;
  const std::uint32_t percent = 100 * done / total;
  if (isatty(STDOUT_FILENO) != 0) {
    std::string bar(bar_width * done / total, '#');
    bar.resize(bar_width, '.');
    std::printf("\r  [%s] %3u%%%s", bar.c_str(), percent, done == total ? "\n" : "");
  } else if (done > 0 && 4 * done / total != 4 * (done - 1) / total) {
    std::printf("  %3u%%\n", percent);
  }
  std::fflush(stdout);
}

}  // namespace tracer
