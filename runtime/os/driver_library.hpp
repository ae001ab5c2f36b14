// Opens a driver's library at run time, so that programs start without it.
#pragma once

#include <span>
#include <string>

namespace weft::runtime {

/// A dynamically loaded driver, which stays loaded until the process ends.
class DriverLibrary {
 public:
  /// Uses one of `files` that the process has already loaded, or else the first that loads. Throws if none does.
  /// `title` names the library in messages, as in "the OpenCL loader".
  DriverLibrary(std::string title, std::span<const std::string> files);
  DriverLibrary(std::string title, const std::string& file) : DriverLibrary(std::move(title), std::span(&file, 1)) {}

  /// Returns whether the process had already loaded the library.
  bool was_loaded() const { return was_loaded_; }

  /// Looks up a function. Throws if the symbol is missing.
  template <class Function> void bind(Function*& function, const char* symbol) const {
    function = reinterpret_cast<Function*>(find(symbol));
  }

  /// Looks up a function that older versions lack, and leaves it null there.
  template <class Function> void bind_if_present(Function*& function, const char* symbol) const {
    function = reinterpret_cast<Function*>(find_if_present(symbol));
  }

 private:
  void* find(const char* symbol) const;
  void* find_if_present(const char* symbol) const;

  std::string title_;
  void* handle_ = nullptr;
  bool was_loaded_ = false;
};

}  // namespace weft::runtime
