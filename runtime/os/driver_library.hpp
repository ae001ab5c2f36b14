// Opens a driver's library at run time, so that programs start without it.
#pragma once

#include <span>
#include <string>

namespace weft::runtime {

/// The library stays loaded until the process ends.
class DriverLibrary {
 public:
  /// Takes one of `files` that the process has loaded already, else the first that loads. Throws if none
  /// does. `title` is the subject of messages: "the OpenCL loader".
  DriverLibrary(std::string title, std::span<const std::string> files);
  DriverLibrary(std::string title, const std::string& file) : DriverLibrary(std::move(title), std::span(&file, 1)) {}

  /// Whether the process had it before.
  bool was_loaded() const { return was_loaded_; }

  /// Throws if the symbol is missing.
  template <class Function> void bind(Function*& function, const char* symbol) const {
    function = reinterpret_cast<Function*>(find(symbol));
  }

 private:
  void* find(const char* symbol) const;

  std::string title_;
  void* handle_ = nullptr;
  bool was_loaded_ = false;
};

}  // namespace weft::runtime
