// The message of a `fail` builtin, as a list of pieces. Each is an operand bundle of the call, so the optimiser goes on
// folding them, and a text that was a function's parameter is a constant once that function is inlined.
//
//   call void @weft.fail(ptr "abort() was called", ptr null) [ "text"(ptr "bad value "), "signed"(i32 %x) ]
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

struct MessagePiece {
  enum class Kind : std::uint8_t {
    text,    ///< a C string
    format,  ///< a C string with printf's conversions, for later arguments to fill
    signed_number,
    unsigned_number,
    hexadecimal,
    real,
    character,
    unknown,  ///< something that a kernel cannot show
    /// The pieces from here to `end_argument` replace each earlier occurrence of the value, a placeholder such as
    /// "%1%". Without one they fill the first conversion that is still open.
    argument,
    end_argument,
  };

  Kind kind;
  Value* value = nullptr;
};
using Message = SmallVector<MessagePiece>;

/// Emits a `fail` builtin. `detail` may be null.
CallInst* emit_failure(IRBuilderBase& builder, const Twine& what, Value* detail = nullptr, const Message& message = {});

Message message_of(const CallInst& failure);

/// A message as a printf format, with the values that are known only at run time.
struct FormattedMessage {
  std::string format;           ///< plain text if `is_plain`
  SmallVector<Value*> numbers;  ///< at most `image::FormattedDetail::max_numbers`
  Value* text = nullptr;        ///< the C string for the format's only `%s`

  bool is_plain() const { return numbers.empty() && text == nullptr; }
};

/// Formats a message. What does not fit, and each text that is not constant unless `may_read` it, shows as "?".
FormattedMessage format_message(const Message& message, function_ref<bool(const Value&)> may_read);

}  // namespace weft::compiler
