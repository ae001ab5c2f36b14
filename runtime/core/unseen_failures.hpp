// The failures that a program never hears of. They are printed, and make its exit status non-zero.
#pragma once

#include <weft/contract/error.hpp>

namespace weft::runtime {

/// `occasion` is followed by "with a failure that nobody saw".
void print_unseen_failure(const char* occasion, const char* message);
/// A negative count is for printed failures that have been thrown after all.
void count_unseen_failures(int count);
bool has_unseen_failures();

/// Hears of each error that reaches the program. A lost device or a broken stream gives the same one again and again.
void note_thrown(const error& problem) noexcept;
/// Prints and counts an error from a queue's last wait, unless the program has had it already.
void report_if_unseen(const char* occasion, const error& problem) noexcept;

}  // namespace weft::runtime
