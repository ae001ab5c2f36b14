#include "tools/weft++/nvcc_command.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <cstdlib>
#include <utility>

namespace weft::driver {
namespace {

using llvm::StringRef;

/// What nvcc 13 compiles for if it is not told.
constexpr unsigned default_architecture = 750;
/// The oldest that the dialect's headers work with, which is also nvcc's default.
constexpr StringRef oldest_standard = "-std=gnu++17";

enum class Meaning : std::uint8_t {
  ignored,
  renamed,  ///< to `Option::clangs`, with the value joined to it
  architecture,
  host_options,
  linker_options,
  contraction,
  device_link,
  refused,
};

struct Option {
  StringRef name, long_name;
  bool takes_value;
  Meaning meaning = Meaning::ignored;
  StringRef clangs = {};
};

/// The options that Clang lacks or reads differently. nvcc takes a value after a space or an equals sign.
constexpr Option options[] = {
    {"-arch", "--gpu-architecture", true, Meaning::architecture},
    {"-gencode", "--generate-code", true, Meaning::architecture},
    {"-Xcompiler", "--compiler-options", true, Meaning::host_options},
    {"", "--linker-options", true, Meaning::linker_options},
    {"-fmad", "--fmad", true, Meaning::contraction},
    {"-dlink", "--device-link", false, Meaning::device_link},
    {"-dc", "--device-c", false, Meaning::renamed, "-c"},
    {"-dw", "--device-w", false, Meaning::renamed, "-c"},
    {"-G", "--device-debug", false, Meaning::renamed, "-g"},
    {"", "--output-file", true, Meaning::renamed, "-o"},
    {"", "--include-path", true, Meaning::renamed, "-I"},
    {"", "--library-path", true, Meaning::renamed, "-L"},
    {"", "--pre-include", true, Meaning::renamed, "-include"},
    {"", "--disable-warnings", false, Meaning::renamed, "-w"},
    {"-optf", "--options-file", true, Meaning::renamed, "@"},
    {"-ptx", "--ptx", false, Meaning::refused},
    {"-cubin", "--cubin", false, Meaning::refused},
    {"-fatbin", "--fatbin", false, Meaning::refused},
    {"-lib", "--lib", false, Meaning::refused},
    {"", "--weft-cuda", false},
    {"-default-stream", "--default-stream", true},
    {"-code", "--gpu-code", true},
    {"-ccbin", "--compiler-bindir", true},
    {"-cudart", "--cudart", true},
    {"-rdc", "--relocatable-device-code", true},
    {"-maxrregcount", "--maxrregcount", true},
    {"-Xptxas", "--ptxas-options", true},
    {"-Xnvlink", "--nvlink-options", true},
    {"-Xcudafe", "", true},
    {"-Xfatbin", "", true},
    {"-diag-suppress", "--diag-suppress", true},
    {"", "--Werror", true},
    {"", "--threads", true},
    {"", "--machine", true},
    {"-ftz", "--ftz", true},
    {"-prec-div", "--prec-div", true},
    {"-prec-sqrt", "--prec-sqrt", true},
    {"-use_fast_math", "--use_fast_math", false, Meaning::renamed, "-D__USE_FAST_MATH__"},
    {"-lineinfo", "--generate-line-info", false},
    {"-res-usage", "--resource-usage", false},
    {"-restrict", "--restrict", false},
    {"-dlto", "--dlink-time-opt", false},
    {"-extra-device-vectorization", "--extra-device-vectorization", false},
    {"-extended-lambda", "--extended-lambda", false},
    {"-expt-extended-lambda", "--expt-extended-lambda", false},
    {"-expt-relaxed-constexpr", "--expt-relaxed-constexpr", false},
    {"-Wno-deprecated-gpu-targets", "--Wno-deprecated-gpu-targets", false},
    {"-allow-unsupported-compiler", "--allow-unsupported-compiler", false},
    {"-forward-unknown-to-host-compiler", "--forward-unknown-to-host-compiler", false},
};

const Option* find_option(StringRef word) {
  const StringRef name = word.split('=').first;
  const auto* const found = llvm::find_if(options, [&](const Option& option) {
    return name.starts_with("-") && (name == option.name || name == option.long_name);
  });
  return found != std::end(options) ? found : nullptr;
}

bool has_extension(StringRef word, std::initializer_list<StringRef> extensions) {
  return !word.starts_with("-") && llvm::is_contained(extensions, llvm::sys::path::extension(word));
}

/// Whether the next word is this option's value, and so is neither an option nor a file to compile.
bool takes_next_word(StringRef word) {
  return llvm::is_contained<StringRef>({"-o", "-I", "-L", "-D", "-U", "-l", "-include", "-isystem", "-MF", "-MT", "-MQ",
                                        "-Xlinker", "-Xclang", "-mllvm"},
                                       word);
}

/// Whether the word is a value of nvcc's `-Werror`, such as "all-warnings". Clang's `-Werror` takes none.
bool names_warnings(StringRef word) { return !word.starts_with("-") && !word.contains('.') && word.contains('-'); }

class Translation {
 public:
  Translation(const Words& given, StringRef self) : self_(self) {
    using llvm::sys::path::parent_path;
    headers_ = (parent_path(parent_path(self)) + "/include/weft/cuda").str();
    words_ = expand_response_files(given);
    while (next_ < words_.size()) take(std::string(words_[next_++]));
  }

  const Words& sources() const { return sources_; }
  bool links() const {
    return llvm::none_of(common_, [](StringRef word) {
      return llvm::is_contained<StringRef>({"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"}, word);
    });
  }
  bool only_links_devices() const { return only_links_devices_; }
  const Words& output() const { return output_; }

  /// The command for one source, without its output and the linker's inputs.
  Words compile(const std::string& source) const {
    Words command{"-I" + headers_};
    if (!is_all_cuda_ && has_extension(source, {".c"})) {
      llvm::append_range(command, common_);
      llvm::append_range(command, Words{"-x", "c", source, "-x", "none"});
      return command;
    }
    // nvcc only warns of these, or accepts them silently.
    llvm::append_range(command, Words{standard_, "-fdeclspec", "-Wno-c++11-narrowing", "-Wno-register",
                                      "-Wno-dynamic-exception-spec", "-Wno-reserved-user-defined-literal"});
    if (is_all_cuda_ || has_extension(source, {".cu", ".hip"}))
      llvm::append_range(command, Words{"-D__WEFT_CUDA__=" + llvm::utostr(architecture_.value_or(default_architecture)),
                                        "-include", headers_ + "/detail/prelude.h", "-Wno-pass-failed"});
    if (architecture_) command.push_back("--weft-likely-chip=sm_" + llvm::utostr(*architecture_ / 10));
    llvm::append_range(command, common_);
    llvm::append_range(command, Words{"-Wno-vla-cxx-extension", "-x", "c++", source, "-x", "none"});
    if (standard_ == oldest_standard && includes_cxx20_header(command))
      llvm::append_range(command, Words{"-std=gnu++20", "-D__WEFT_CUDA_WRITTEN_AS_CXX17__"});
    return command;
  }

  /// The command that links `objects` with the other inputs. The command for a single source can take their place.
  Words link(Words objects) const {
    llvm::append_range(objects, inputs_);
    llvm::append_range(objects, output_);
    return objects;
  }
  const Words& common() const { return common_; }

  /// Runs weft++ again, with a command that needs no translation.
  auto run_translated(Words command) const {
    command.insert(command.begin(), {self_, translated_marker.str()});
    return run(command);
  }

 private:
  /// Whether the file uses Weft's queues, as the libraries do. Other files stay C++17, with which they were written.
  bool includes_cxx20_header(Words command) const {
    llvm::erase_if(command, [](StringRef word) { return word == "-MD" || word == "-MMD"; });
    llvm::append_range(command, Words{"-M", "-MG", "-MF", "-", "-w"});
    return StringRef(run_translated(std::move(command)).output).contains("weft/host/queue.hpp");
  }

  std::string value_of(StringRef word) {
    if (word.contains('=')) return word.split('=').second.str();
    if (next_ == words_.size()) fail("the option '" + word + "' needs a value");
    return words_[next_++];
  }

  void take(StringRef word) {
    const StringRef name = word.split('=').first;
    if (const Option* option = find_option(word)) {
      apply(*option, word, option->takes_value ? value_of(word) : "");
    } else if (name == "-std" || name == "--std") {
      const std::string standard = value_of(word);
      if (StringRef(standard).take_back(2).starts_with("2"))
        standard_ = "-std=gnu++" + standard.substr(standard.size() - 2);
    } else if (name == "-x" || name == "--x") {
      is_all_cuda_ = value_of(word) == "cu";
    } else if (word == "-o") {
      output_ = {"-o", value_of(word)};
    } else if (word == "-Werror" && next_ < words_.size() && names_warnings(words_[next_])) {
      ++next_;
    } else if (name == "-isystem") {
      llvm::append_range(common_, Words{"-isystem", value_of(word)});
    } else if (takes_next_word(word)) {
      llvm::append_range(word == "-l" || word == "-Xlinker" ? inputs_ : common_, Words{word.str(), value_of(word)});
    } else if (word.starts_with("-l")) {
      // Weft's runtime has what these libraries would give.
      if (!llvm::is_contained<StringRef>(
              {"cuda", "cudart", "cudart_static", "cudadevrt", "cublas", "cublasLt", "curand", "cufft", "cufft_static",
               "cusparse", "cusparse_static", "nvToolsExt"},
              word.drop_front(2)))
        inputs_.push_back(word.str());
    } else if (has_extension(word, {".cu", ".hip", ".c", ".cc", ".cpp", ".cxx", ".C"})) {
      sources_.push_back(word.str());
    } else {
      (word.starts_with("-") && !word.starts_with("-Wl,") ? common_ : inputs_).push_back(word.str());
    }
  }

  void apply(const Option& option, StringRef word, StringRef value) {
    llvm::SmallVector<StringRef> parts;
    llvm::SplitString(value, parts, ", \"");
    switch (option.meaning) {
      case Meaning::ignored: return;
      case Meaning::renamed: return rename(option.clangs, value);
      case Meaning::architecture: return add_architecture(value);
      case Meaning::host_options:
        // A linker's options keep their commas.
        if (value.starts_with("-Wl")) return inputs_.push_back(llvm::join(llvm::split(value, '\\'), ""));
        return llvm::append_range(common_, llvm::map_range(parts, std::mem_fn(&StringRef::str)));
      case Meaning::linker_options: return inputs_.push_back("-Wl," + llvm::join(parts, ","));
      case Meaning::contraction:
        if (value == "false") common_.emplace_back("-ffp-contract=off");
        return;
      case Meaning::device_link: only_links_devices_ = true; return;
      case Meaning::refused: fail("nvcc's option '" + word + "' is not supported");
    }
  }

  void rename(StringRef clangs, StringRef value) {
    const Words words = expand_response_files(Words{clangs == "@" ? ("@" + value).str() : clangs.str()});
    const auto place = words_.insert(words_.begin() + static_cast<std::ptrdiff_t>(next_), words.begin(), words.end());
    if (clangs != "@" && !value.empty()) words_.insert(place + 1, value.str());
  }

  /// One binary serves every device, so the oldest architecture that is named decides what the source may assume.
  void add_architecture(StringRef value) {
    StringRef digits = value.drop_until(llvm::isDigit);
    if (unsigned number = 0; !digits.consumeInteger(10, number))
      architecture_ = std::min(architecture_.value_or(number * 10), number * 10);
  }

  Words words_, common_, sources_, inputs_, output_;
  std::size_t next_ = 0;
  std::string headers_, standard_ = oldest_standard.str(), self_;
  std::optional<unsigned> architecture_;
  bool is_all_cuda_ = false, only_links_devices_ = false;
};

int build_each_source(const Translation& command) {
  const Scratch scratch;
  Words objects = command.common();
  for (const std::string& source : command.sources()) {
    Words words = command.compile(source);
    if (command.links()) {
      objects.push_back(
          scratch.path_of(llvm::utostr(objects.size()) + "-" + llvm::sys::path::stem(source).str() + ".o"));
      llvm::append_range(words, Words{"-Wno-unused-command-line-argument", "-c", "-o", objects.back()});
    }
    if (const int status = command.run_translated(words).replay(); status != 0) return status;
  }
  return command.links() ? command.run_translated(command.link(objects)).replay() : 0;
}

bool is_nvcc_command(const Words& given) {
  std::string previous;
  for (const std::string& word : expand_response_files(given)) {
    const std::string option = std::exchange(previous, word);
    if (takes_next_word(option)) continue;
    // Clang has a `-G` too, and Apple's `-arch` names a processor.
    const bool is_clangs = word == "-G" || word == "-arch";
    if (has_extension(word, {".cu", ".hip"}) || (option == "-x" && word == "cu") ||
        (find_option(word) != nullptr && !is_clangs) || (option == "-arch" && StringRef(word).starts_with("sm_")))
      return true;
  }
  return false;
}

}  // namespace

Words translate_nvcc_command(const Words& given, const std::string& self) {
  if (!is_nvcc_command(given)) return given;
  const Translation command(given, self);
  if (command.only_links_devices()) {
    // The final link joins device code, so this step's object is empty.
    Words empty{"-c", "-x", "c", "/dev/null"};
    llvm::append_range(empty, command.output().empty() ? Words{"-o", "a_dlink.o"} : command.output());
    return empty;
  }
  // Where Emscripten both compiles and links, it applies the last `-x` to every file.
  const bool links_page = command.links() && llvm::is_contained(command.common(), "--weft-web");
  if (command.sources().size() > (links_page ? 0 : 1)) std::exit(build_each_source(command));
  Words words = command.link(command.sources().empty() ? command.common() : command.compile(command.sources().front()));
  words.emplace_back("-Wno-unused-command-line-argument");
  return words;
}

}  // namespace weft::driver
