// What a check found.
#pragma once

#include <weft/contract/error.hpp>

#include <initializer_list>
#include <optional>
#include <ostream>
#include <string>
#include <utility>

namespace weft::test {

/// True if the check passed; otherwise it says why not. `EXPECT_TRUE` and its like print that.
class [[nodiscard]] result {
 public:
  result() = default;
  static result failure(std::string why) {
    result failed;
    failed.why_ = std::move(why);
    return failed;
  }

  explicit operator bool() const { return !why_; }
  std::string message() const { return why_.value_or(""); }

  /// To GoogleTest's `AssertionResult`, without naming it.
  template <class Assertion>
    requires requires(Assertion assertion) { (assertion << std::string()).failure_message(); }
  operator Assertion() const {
    return Assertion(!why_) << message();
  }

  friend std::ostream& operator<<(std::ostream& out, const result& shown) {
    return out << shown.why_.value_or("passed");
  }

 private:
  std::optional<std::string> why_;
};

/// Whether `call` throws a `weft::error` with this code, whose message has all these parts.
template <class Call> result throws(errc code, std::initializer_list<std::string> parts, Call&& call) {
  try {
    call();
  } catch (const error& thrown) {
    const std::string message = thrown.what();
    if (thrown.code() != code)
      return result::failure("the code is " + std::to_string(static_cast<int>(thrown.code())) + ", not " +
                             std::to_string(static_cast<int>(code)) + ", with: " + message);
    for (const std::string& part : parts)
      if (message.find(part) == std::string::npos)
        return result::failure(("'" + part).append("' is not in: ").append(message));
    return {};
  }
  return result::failure("nothing was thrown");
}

}  // namespace weft::test
