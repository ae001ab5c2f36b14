// The result of a check, and a check that a call throws.
#pragma once

#include <weft/contract/error.hpp>

#include <initializer_list>
#include <optional>
#include <ostream>
#include <string>
#include <utility>

namespace weft::test {

/// The outcome of a check, which is either a pass or a failure with a message. GoogleTest's `EXPECT_TRUE` and similar
/// macros print the message.
class [[nodiscard]] result {
 public:
  /// Creates a pass.
  result() = default;
  /// Creates a failure with a message.
  static result failure(std::string why) {
    result failed;
    failed.why_ = std::move(why);
    return failed;
  }

  /// Returns whether the check passed.
  explicit operator bool() const { return !why_; }
  /// Returns why the check failed, or an empty string if it passed.
  std::string message() const { return why_.value_or(""); }

  /// Converts to GoogleTest's `AssertionResult`, without making this header depend on GoogleTest.
  template <class Assertion>
    requires requires(Assertion assertion) { (assertion << std::string()).failure_message(); }
  operator Assertion() const {
    return Assertion(!why_) << message();
  }

  /// Prints the failure's message, or "passed".
  friend std::ostream& operator<<(std::ostream& out, const result& shown) {
    return out << shown.why_.value_or("passed");
  }

 private:
  std::optional<std::string> why_;
};

/// Checks that `call()` throws a `weft::error` with this code, whose message contains each of `parts`.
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
