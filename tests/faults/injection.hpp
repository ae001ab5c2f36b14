// Stands between the runtime and its drivers, counts the calls that can fail, and makes one do so.
#pragma once

#include <map>
#include <string>

namespace weft_test::injection {

/// The call of that function with this number, from 0, will report that memory is exhausted.
void fail_at(const std::string& function, int call);
void disarm();
bool has_struck();

/// The others are caught as they are looked up.
void intercept_metal();

std::map<std::string, int> calls();
/// How many more objects the drivers have made than they have been given back.
int live_objects();

}  // namespace weft_test::injection
