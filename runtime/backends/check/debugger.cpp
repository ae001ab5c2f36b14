#include "runtime/backends/check/debugger.hpp"

[[gnu::noinline]] void weft_check_finding(const char* message) { asm volatile("" : : "r"(message) : "memory"); }
