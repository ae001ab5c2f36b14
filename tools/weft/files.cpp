// Finds the kernels in a file.
#include "compiler/link/program/protocol.hpp"
#include "contract/module.hpp"
#include "tools/weft/commands.hpp"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace weft::tool {

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path + ": " + std::strerror(errno));
  if (!std::filesystem::is_regular_file(path)) throw std::runtime_error("cannot read " + path + ": it is not a file");
  std::ostringstream contents;
  contents << file.rdbuf();
  return std::move(contents).str();
}

std::vector<std::string_view> images_in(const std::string& path, std::string_view contents) try {
  std::vector<std::string_view> images =
      image::is_module(contents) ? image::kernels_of_module(contents) : image::find_all(contents);
  if (images.empty() && contents.find(link_protocol::kernel_symbol_prefix) != std::string_view::npos)
    throw std::runtime_error(path + " holds only kernels that call other files, which get their code at the link");
  if (images.empty()) throw std::runtime_error(path + " holds no kernels; was it built with weft++?");
  return images;
} catch (const image::FormatError& problem) {
  throw std::runtime_error("cannot read " + path + ": " + problem.what());
}

}  // namespace weft::tool
