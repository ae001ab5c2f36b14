#include "compiler/frontend/ast/cuda/launch_brackets.hpp"

#include <utility>

namespace weft::frontend {

void LaunchBracketJoiner::operator()(const clang::Token& token) {
  using namespace clang;
  // `operator<< <T>` names a template's specialisation.
  const bool names_operator = std::exchange(follows_operator_, token.is(tok::kw_operator));
  const bool may_open = token.is(tok::lessless) && !names_operator,
             may_close = token.is(tok::greatergreater) && is_in_launch_;
  auto* const lexer = static_cast<Lexer*>(preprocessor_.getCurrentLexer());
  if ((may_open || may_close) && lexer != nullptr && token.getLocation().isFileID() &&
      lexer->getSourceLocation() == token.getEndLoc()) {
    StringRef rest = lexer->getBuffer().drop_front(lexer->getCurrentBufferOffset()).ltrim(" \t");
    if (rest.consume_front(may_open ? "<" : ">") && (may_open || rest.ltrim().starts_with("("))) {
      const_cast<Token&>(token).setKind(may_open ? tok::lesslessless : tok::greatergreatergreater);
      lexer->seek(lexer->getBuffer().size() - rest.size(), false);
    }
  }
  if (token.isOneOf(tok::lesslessless, tok::greatergreatergreater)) is_in_launch_ = token.is(tok::lesslessless);
}

}  // namespace weft::frontend
