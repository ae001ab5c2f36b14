#include "compiler/frontend/ast/cuda/ptx_tokens.hpp"

#include "compiler/frontend/cuda_source.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace weft::frontend {
namespace {

using namespace clang;

/// PTX ends each instruction with a semicolon, and nearly every opcode has a suffix.
bool is_ptx(StringRef text) {
  static const llvm::Regex opcode("(^|[^%.a-z0-9_]|\\\\[nt])([a-z][a-z0-9]+(\\.[a-z][a-z0-9]*)+|trap *;|exit *;)");
  return text.contains(';') && opcode.match(text);
}

void hide_punctuation(MutableArrayRef<char> literal) {
  for (std::size_t i = 0; i + 1 < literal.size(); ++i) {
    const std::size_t position = ptx_punctuation.find(literal[i]);
    const char next = literal[i + 1];
    if (literal[i] == '%' && next == '%') {
      ++i;
    } else if (position != StringRef::npos && (literal[i] != '%' || llvm::isAlpha(next))) {
      literal[i] = ptx_stand_ins[position];
    }
  }
}

class Watcher {
 public:
  explicit Watcher(Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void operator()(const Token& token) {
    if (token.is(tok::kw_asm)) {
      part_ = Part::keywords;
      pieces_.clear();
      depth_ = 0;
    }
    if (part_ == Part::outside) return;
    depth_ += token.is(tok::l_paren) ? 1 : token.is(tok::r_paren) ? -1 : 0;
    if (part_ == Part::keywords) {
      if (depth_ == 1) part_ = Part::text;
    } else if (token.is(tok::string_literal)) {
      if (part_ == Part::text) pieces_.push_back(own_copy(token));
      if (part_ == Part::operands && depth_ == 1) choose_host_register(token);
    } else if (part_ == Part::text) {
      end_text();
    }
    if (part_ == Part::operands && depth_ == 0) part_ = Part::outside;
  }

 private:
  enum class Part : std::uint8_t { outside, keywords, text, operands };

  /// Returns the token's characters, which may be changed until the parser has read the token that follows.
  MutableArrayRef<char> own_copy(const Token& token) {
    char* const copy = preprocessor_.getPreprocessorAllocator().Allocate<char>(token.getLength() + 1);
    *std::copy_n(token.getLiteralData(), token.getLength(), copy) = '\0';
    const_cast<Token&>(token).setLiteralData(copy);
    return {copy, token.getLength()};
  }

  void end_text() {
    std::string text;
    for (const MutableArrayRef<char> piece : pieces_) text.append(piece.begin() + 1, piece.end() - 1);
    part_ = is_ptx(text) ? Part::operands : Part::outside;
    if (part_ == Part::operands) llvm::for_each(pieces_, hide_punctuation);
  }

  void choose_host_register(const Token& token) {
    const StringRef letters = StringRef(token.getLiteralData(), token.getLength()).trim("\"=+&");
    if (letters.size() == 1 && StringRef("hlfd").contains(letters))
      std::ranges::replace(own_copy(token), letters[0], 'r');
  }

  Preprocessor& preprocessor_;
  Part part_ = Part::outside;
  int depth_ = 0;
  SmallVector<MutableArrayRef<char>> pieces_;
};

}  // namespace

std::function<void(const Token&)> inline_ptx_disguiser(Preprocessor& preprocessor) { return Watcher(preprocessor); }

}  // namespace weft::frontend
