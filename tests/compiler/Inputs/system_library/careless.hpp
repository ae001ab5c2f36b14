// Habits of real libraries, which their users cannot change.
#pragma once

#include <cstdint>

namespace careless {

/// Writes whole words at any address, as stb_sprintf does.
inline void stamp(char* next, int dashes) {
  for (int i = 0; i < dashes; ++i) *next++ = '-';
  *reinterpret_cast<std::uint32_t*>(next) = 0x64636261;
}

/// Notes an error in a static variable, as stb_image does.
inline const char* problem_with(int code) {
  static char message[] = "bad code ?";
  if (code >= 0) return nullptr;
  message[9] = static_cast<char>('0' - code);
  return message;
}

inline int ask_processor() {
  int highest = 1;
#ifdef __x86_64__
  asm volatile("cpuid" : "=a"(highest) : "a"(0) : "ebx", "ecx", "edx");
#endif
  return highest;
}

/// Keeps what it learns about the processor, as Eigen does.
inline int highest_leaf() {
  static int highest = ask_processor();
  return highest;
}

}  // namespace careless
