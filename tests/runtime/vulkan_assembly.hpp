// SPIR-V for tests, through spirv-as, spirv-dis and spirv-val.
#pragma once

#include <unistd.h>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace weft::runtime::vulkan {

/// What a command writes when given `input` as a file. Throws that if the command fails.
inline std::string run_tool(const std::string& command, std::string_view input) {
  const std::filesystem::path file =
      std::filesystem::temp_directory_path() / ("weft-spirv-" + std::to_string(getpid()));
  std::ofstream(file, std::ios::binary) << input;
  // NOLINTNEXTLINE(bugprone-command-processor): the commands are the tests' own
  std::FILE* const pipe = popen((command + " '" + file.string() + "' 2>&1").c_str(), "r");
  if (pipe == nullptr) throw std::runtime_error("cannot run " + command);
  std::string output;
  for (int byte = 0; (byte = std::fgetc(pipe)) != EOF;) output += static_cast<char>(byte);
  const int status = pclose(pipe);
  std::filesystem::remove(file);
  if (status != 0) throw std::runtime_error(command + " failed: " + output);
  return output;
}

inline std::string assemble(std::string_view text) { return run_tool("spirv-as --target-env vulkan1.2 -o -", text); }
inline std::string disassemble(std::string_view spirv) { return run_tool("spirv-dis", spirv); }
inline void validate(std::string_view spirv) { run_tool("spirv-val --target-env vulkan1.2", spirv); }

}  // namespace weft::runtime::vulkan
