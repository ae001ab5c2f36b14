// Clang does not know Metal's attributes, so each kernel becomes a plain function with a caller that passes its inputs.
#include "shader.hpp"

#include "clang.hpp"

#include <dlfcn.h>
#include <algorithm>
#include <cstddef>
#include <regex>
#include <sstream>
#include <utility>

namespace stand_in {
namespace {

struct Mistake {
  std::string text;
};

std::string input_at(const char* type, std::size_t offset) {
  return "*(const " + std::string(type) + "*)(inputs + " + std::to_string(offset) + ")";
}

std::string builtin(const std::string& name, const std::string& type) {
#define STAND_IN_BUILTIN(field)                                  \
  {                                                              \
    #field, {offsetof(Inputs, field), sizeof(Inputs::field) / 4} \
  }
  const std::map<std::string, std::pair<std::size_t, std::size_t>> known = {
      STAND_IN_BUILTIN(thread_position_in_threadgroup), STAND_IN_BUILTIN(threadgroup_position_in_grid),
      STAND_IN_BUILTIN(threads_per_threadgroup), STAND_IN_BUILTIN(thread_position_in_grid),
      STAND_IN_BUILTIN(thread_index_in_simdgroup)};
  const auto found = known.find(name);
  if (found == known.end()) throw Mistake{"unknown attribute '" + name + "'"};
  const auto [offset, axes] = found->second;
  if (type == "uint") return input_at("uint", offset);
  if (type != "uint3" || axes != 3) throw Mistake{"type '" + type + "' is not valid for attribute '" + name + "'"};
  return "uint3{" + input_at("uint", offset) + ", " + input_at("uint", offset + 4) + ", " +
         input_at("uint", offset + 8) + "}";
}

bool has_word(const std::string& text, const std::string& word) {
  return (" " + text).find(" " + word + " ") != std::string::npos;
}

/// OpenCL lets a pointer be generic.
void check_casts(const std::string& line) {
  for (std::size_t end = line.find("*)"); end != std::string::npos; end = line.find("*)", end + 1)) {
    const std::size_t start = line.rfind('(', end) + 1;
    std::string type = line.substr(start, end - start);
    std::ranges::replace(type, ')', ' ');
    if (std::ranges::none_of(std::initializer_list<const char*>{"device", "constant", "threadgroup", "thread"},
                             [&](const char* space) { return has_word(type, space); }))
      throw Mistake{"pointer type must have explicit address space qualifier: " + line};
  }
}

class Translator {
 public:
  /// Keeps the lines where they are, for Clang's messages.
  std::string translate(const std::string& source) {
    std::istringstream lines(source);
    for (std::string line; std::getline(lines, line); text_ += '\n') {
      check_casts(line);
      if (line.find("long long") != std::string::npos) throw Mistake{"'long long' is not supported in Metal"};
      if (line.find("kernel void ") == std::string::npos) {
        text_ += rewrite(line);
        continue;
      }
      for (std::string more; !line.ends_with('{') && std::getline(lines, more);) line += '\n' + more;
      add_kernel(line);
    }
    for (auto& [name, kernel] : kernels) {
      kernel.function_constants = function_constants_;
      kernel.synchronises =
          source.find("barrier(") != std::string::npos || source.find("simd_shuffle") != std::string::npos ||
          source.find("simd_ballot") != std::string::npos || source.find("simdgroup_multiply") != std::string::npos;
    }
    return text_ + callers_;
  }

  Kernels kernels;

 private:
  std::string rewrite(const std::string& line) {
    char name[64];
    std::size_t number = 0;
    // NOLINTBEGIN(bugprone-unchecked-string-to-number-conversion): what does not match is left for Clang to refuse
    if (std::sscanf(line.c_str(), "[[max_total_threads_per_threadgroup(%zu)]]", &declared_threads_) == 1) return "";
    if (std::sscanf(line.c_str(), "constant uint %63s [[function_constant(%zu)]];", name, &number) == 2) {
      function_constants_.push_back(number);
      return "#define " + std::string(name) + " stand_in_function_constant(" + std::to_string(number) + ")";
    }
    if (current_ != nullptr && std::sscanf(line.c_str(), " threadgroup uint4 %63[a-z0-9_][%zu];", name, &number) == 2) {
      const std::size_t offset =
          std::exchange(current_->static_group_bytes, current_->static_group_bytes + number * 16);
      return "threadgroup uint4* const " + std::string(name) +
             " = (threadgroup uint4*)(stand_in_static_group_memory() + " + std::to_string(offset) + ");";
    }
    // NOLINTEND(bugprone-unchecked-string-to-number-conversion)
    return line;
  }

  void add_kernel(const std::string& heading) {
    const std::size_t start = heading.find("kernel void ") + 12, open = heading.find('(', start),
                      close = heading.rfind(')');
    const std::string name = heading.substr(start, open - start);
    current_ = &kernels[name];
    current_->declared_threads = std::exchange(declared_threads_, 0);
    std::string parameters, arguments, sizes;
    std::istringstream list(heading.substr(open + 1, close - open - 1));
    for (std::string parameter; std::getline(list, parameter, ',');) {
      const std::size_t attribute = parameter.find("[[");
      if (parameter.find_first_not_of(" \n") == std::string::npos) continue;
      if (attribute == std::string::npos) throw Mistake{"a kernel's parameter has no attribute: " + parameter};
      const char* const separator = parameters.empty() ? "" : ", ";
      parameters += separator + parameter.substr(0, attribute);
      arguments += separator + argument_for(parameter, sizes);
    }
    text_ += "static void " + name + "(" + parameters + ") {";
    callers_ += "extern \"C\" void run_" + name + "(const uchar* inputs) { " + name + "(" + arguments + "); }\n" +
                "extern \"C\" void measure_" + name + "(ulong* sizes) { " + sizes + "}\n";
  }

  std::string argument_for(const std::string& parameter, std::string& sizes) {
    static const auto& form =
        *new std::regex(R"(\s*([\w ]*\w)([*&]?)( __restrict)? \w+ \[\[(\w+)(?:\((\d+)\))?\]\]\s*)");
    std::smatch parts;
    if (!std::regex_match(parameter, parts, form)) throw Mistake{"cannot read the parameter " + parameter};
    const std::string type = parts[1], attribute = parts[4];
    if (attribute != "buffer" && attribute != "threadgroup") return builtin(attribute, type + parts[2].str());

    const bool is_buffer = attribute == "buffer";
    const std::size_t index = parts[5].matched ? std::stoul(parts[5]) : SIZE_MAX;
    if (index >= (is_buffer ? max_buffers : max_group_memories))
      throw Mistake{"'" + attribute + "' attribute parameter is out of bounds: must be between 0 and 30"};
    const bool fits =
        is_buffer ? has_word(type, "device") || has_word(type, "constant") : has_word(type, "threadgroup");
    if (!fits || parts[2].length() == 0)
      throw Mistake{"invalid address space or type for '" + attribute + "': " + type};
    if (is_buffer ? std::ranges::count(current_->buffers, index, &BufferParameter::index) != 0
                  : std::ranges::count(current_->group_memories, index) != 0)
      throw Mistake{"cannot reserve '" + attribute + "' resource location at index " + std::to_string(index)};
    if (is_buffer) {
      const bool is_constant = has_word(type, "constant");
      sizes += "sizes[" + std::to_string(current_->buffers.size()) + "] = sizeof(" + type + "); ";
      current_->buffers.push_back({index, is_constant, !is_constant && !has_word(type, "const"), parts[3].matched});
    } else {
      current_->group_memories.push_back(index);
    }
    const std::size_t offset = (is_buffer ? offsetof(Inputs, buffers) : offsetof(Inputs, group_memories)) + index * 8;
    return (parts[2] == "&" ? "*(" : "(") + type + "*)" + input_at("ulong", offset);
  }

  std::string text_, callers_;
  std::vector<std::size_t> function_constants_;
  std::size_t declared_threads_ = 0;
  Kernel* current_ = nullptr;
};

}  // namespace

std::optional<Kernels> compile(const std::string& source, unsigned version, bool fast_math, std::string& log) try {
  Translator translator;
  void* const code = build_and_load(translator.translate(source), version, fast_math, log);
  if (code == nullptr) return std::nullopt;
  for (auto& [name, kernel] : translator.kernels) {
    kernel.run = reinterpret_cast<void (*)(const Inputs*)>(dlsym(code, ("run_" + name).c_str()));
    std::uint64_t sizes[max_buffers];
    reinterpret_cast<void (*)(std::uint64_t*)>(dlsym(code, ("measure_" + name).c_str()))(sizes);
    for (std::size_t i = 0; i < kernel.buffers.size(); ++i) kernel.buffers[i].min_bytes = sizes[i];
  }
  return std::move(translator.kernels);
} catch (const Mistake& mistake) {
  log = "error: " + mistake.text;
  return std::nullopt;
}

}  // namespace stand_in
