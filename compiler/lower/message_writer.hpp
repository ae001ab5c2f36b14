// Follows what strings, streams and printf's kin would have written on an error path, without running them.
#pragma once

#include "compiler/frontend/recognise.hpp"
#include "compiler/lower/skipped_code.hpp"

namespace weft::compiler {

/// Whether the function belongs to the strings, streams or formatting of the standard library, Boost or {fmt}.
bool is_text_function(const Function& function);

class MessageWriter {
 public:
  MessageWriter(SkippedCode& code, Module& module) : code_(code), module_(module) {}

  /// Follows a call that replaces a placeholder in a string, and returns whether it is one.
  bool follow_replacement(const CallInst& call, ArrayRef<SkippedValue> arguments);
  /// Follows a call of a text function, or of one without a body, and returns its result.
  SkippedValue follow(CallInst& call, ArrayRef<SkippedValue> arguments);
  /// Follows the call that ends the thread. `detail` is the value of the ending's own.
  void follow_ending(CallInst& call, const Ending& ending, ArrayRef<SkippedValue> arguments,
                     const SkippedValue& detail);

  /// Gives the arguments that a later `vfprintf` takes from its `va_list`.
  void set_variadic_arguments(ArrayRef<SkippedValue> arguments) { variadic_.assign(arguments); }
  /// Adds to what the program would have shown.
  void show(const Message& message) { append_range(texts_[nullptr], message); }
  /// Notes a string literal, for a message that cannot be followed otherwise.
  void note_literal(Value& literal) { literals_.insert(&literal); }
  void forget(const Value& object) { texts_.erase(&object); }

  /// Returns what the program would have shown or thrown, or else the text that it wrote last, or else its literals.
  Message message();

 private:
  Message text_of(SkippedValue value, StringRef type, bool with_numbers);
  MessagePiece number(const SkippedValue& value, StringRef type);
  Message listed(const CallInst& call, ArrayRef<SkippedValue> arguments, bool with_numbers);
  bool follow_printf(const CallInst& call, ArrayRef<SkippedValue> arguments);
  void follow_insertion(const SkippedValue& stream, const SkippedValue& value, StringRef type);
  void write(const Value* object, const Message& text, bool appends);
  Value* literal(StringRef text);

  SkippedCode& code_;
  Module& module_;
  DenseMap<const Value*, Message> texts_;  ///< each object's text; the key null has the program's output
  SmallPtrSet<const Value*, 2> hexadecimal_streams_;
  SmallVector<SkippedValue> variadic_;
  SetVector<Value*> literals_;
  Message latest_;
};

}  // namespace weft::compiler
