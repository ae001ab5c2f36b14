// Failures that were never thrown to the program. They are printed, and make its exit status non-zero.
#pragma once

#include <weft/contract/error.hpp>

namespace weft::runtime {

/// Prints a failure to stderr. `occasion` is followed by "with an unreported failure".
void print_unseen_failure(const char* occasion, const char* message);
/// Adds to the count of unseen failures. A negative count removes failures that were printed and later thrown.
void count_unseen_failures(int count);
bool has_unseen_failures();

/// Records an error that reached the program, since a lost device or a broken stream repeats the same error at every
/// call.
void note_thrown(const error& problem) noexcept;
/// Prints and counts an error from a queue's last wait, unless the program has already seen it.
void report_if_unseen(const char* occasion, const error& problem) noexcept;

}  // namespace weft::runtime
