// An error that is kept for a later call or another thread.
#pragma once

#include <weft/contract/error.hpp>

#include <memory>
#include <new>

namespace weft::runtime {

/// A replacement for `std::exception_ptr`, which breaks in a program that uses libc++: the `std::current_exception` of
/// libc++ has the same symbol as that of libstdc++, and so replaces it in the runtime too.
class SavedError {
 public:
  /// Saves the exception being handled, as the error that the library's entry points would report.
  static SavedError current() noexcept {
    SavedError saved;
    try {
      try {
        throw;
      } catch (const error& problem) {
        saved.error_ = std::make_shared<const error>(problem);
      } catch (const std::bad_alloc&) {
        throw;
      } catch (const std::exception& problem) {
        saved.error_ = std::make_shared<const error>(errc::unsupported, problem.what());
      }
    } catch (const std::bad_alloc&) {
      saved.lacks_memory_ = true;
    }
    return saved;
  }

  explicit operator bool() const { return error_ || lacks_memory_; }

  void throw_if_any() const {
    if (error_) throw error(*error_);
    if (lacks_memory_) throw std::bad_alloc();
  }

 private:
  std::shared_ptr<const error> error_;  ///< never moved from: libc++ cannot destroy what libstdc++'s move leaves
  bool lacks_memory_ = false;
};

}  // namespace weft::runtime
