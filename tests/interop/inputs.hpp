// The files that the build makes for these tests.
#pragma once

#include "tests/device/fixture.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

namespace weft_test {

inline std::filesystem::path input(const std::string& name) {
  return std::filesystem::path(testing::internal::GetArgvs().front()).parent_path() / "interop" / name;
}

inline std::string contents_of(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

}  // namespace weft_test
