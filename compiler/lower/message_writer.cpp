#include "compiler/lower/message_writer.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/dispatch.hpp"
#include "compiler/ir/signature.hpp"

namespace weft::compiler {
namespace {

using Kind = MessagePiece::Kind;

/// Bounds a message, which doubles with each `s += s`.
constexpr std::size_t max_pieces = 200;

bool is_c_string(StringRef type) { return type == "char const*" || type == "char*" || type.contains("(&) ["); }

/// Returns the IR type of a C++ type that a message can show, or null.
Type* scalar_named(StringRef name, LLVMContext& context) {
  if (is_c_string(name)) return PointerType::getUnqual(context);
  if (name == "float") return Type::getFloatTy(context);
  if (name == "double") return Type::getDoubleTy(context);
  name.consume_front("unsigned ");
  const unsigned bits = StringSwitch<unsigned>(name)
                            .Case("char", 8)
                            .Case("short", 16)
                            .Case("int", 32)
                            .Cases({"long", "long long"}, 64)
                            .Default(0);
  return bits != 0 ? Type::getIntNTy(context, bits) : nullptr;
}

Message as_argument(Message text, Value* placeholder) {
  text.insert(text.begin(), {Kind::argument, placeholder});
  text.push_back({Kind::end_argument});
  return text;
}

/// A stream in a global variable, or one that came from elsewhere, is taken for the program's output.
const Value* stream_key(const SkippedValue& stream) { return dyn_cast_if_present<AllocaInst>(stream.object); }

}  // namespace

bool is_text_function(const Function& function) {
  const StringRef symbol = function.getName();
  const StringRef start = symbol.drop_front(symbol.starts_with("_Z") ? 2 : 0).ltrim("NKRO");
  if (!symbol.starts_with("_Z")) return false;
  if (start.starts_with("3fmt") || start.starts_with("5boost12basic_format")) return true;
  if (start.starts_with("5boost")) return symbol.contains("12basic_format");
  if (!start.starts_with("S")) return false;
  const Signature signature(symbol);
  const auto names_text = [](StringRef type) {
    type = type.substr(0, type.find('<'));
    return type.ends_with("string") || type.contains("stream") || type.ends_with("basic_ios");
  };
  return names_text(signature.scope) ||
         is_contained({"to_string", "format", "vformat", "endl", "flush"}, signature.name) ||
         (is_contained({"operator<<", "operator+"}, signature.name) &&
          (any_of(signature.parameters, names_text) || symbol.contains("stream")));
}

Value* MessageWriter::literal(StringRef text) {
  return IRBuilder<>(module_.getContext()).CreateGlobalString(text, "", 0, &module_);
}

void MessageWriter::write(const Value* object, const Message& text, bool appends) {
  if (text.empty()) return;
  Message& held = texts_[object];
  if (!appends) held.clear();
  if (held.size() + text.size() <= max_pieces) append_range(held, text);
  latest_ = held;
}

MessagePiece MessageWriter::number(const SkippedValue& value, StringRef type) {
  LLVMContext& context = module_.getContext();
  Value* known = value.at_cut;
  if (value.type->isFloatingPointTy()) {
    while (isa_and_present<FPExtInst>(known)) known = cast<FPExtInst>(known)->getOperand(0);
    if (known == nullptr) return {Kind::unknown};
    const std::uint64_t bits = known->getType()->getPrimitiveSizeInBits();
    return {Kind::real, bits > 32 ? code_.convert(Instruction::FPTrunc, known, Type::getDoubleTy(context))
                                  : code_.convert(Instruction::FPExt, known, Type::getFloatTy(context))};
  }
  if (known == nullptr || !value.type->isIntegerTy() || value.type->getIntegerBitWidth() > 64) return {Kind::unknown};
  const bool is_signed = !type.starts_with("unsigned") && !value.type->isIntegerTy(1);
  Type* const promoted = Type::getIntNTy(context, value.type->getIntegerBitWidth() > 32 ? 64 : 32);
  return {type.ends_with("char") ? Kind::character
          : is_signed            ? Kind::signed_number
                                 : Kind::unsigned_number,
          code_.convert(is_signed ? Instruction::SExt : Instruction::ZExt, known, promoted)};
}

Message MessageWriter::text_of(SkippedValue value, StringRef type, bool with_numbers) {
  if (value.type->isPointerTy() && type.ends_with("&")) {
    type = type.rtrim('&');
    type.consume_back(" const");
    if (Type* scalar = scalar_named(type, module_.getContext())) value = code_.load(value, scalar);
    if (type == "long double" && with_numbers) return {{Kind::unknown}};
  }
  if (!value.type->isPointerTy()) return with_numbers ? Message{number(value, type)} : Message();
  if (value.object != nullptr && texts_.contains(value.object)) return texts_.lookup(value.object);
  if (value.at_cut != nullptr && (constant_string(value.at_cut) || (is_c_string(type) && !code_.is_overwritten(value))))
    return {{Kind::text, value.at_cut}};
  // A string that was constructed after the cut, and has no text, is empty.
  const bool is_older_string = type.contains("basic_string") && !code_.is_overwritten(value);
  return is_c_string(type) || is_older_string ? Message{{Kind::unknown}} : Message();
}

Message MessageWriter::listed(const CallInst& call, ArrayRef<SkippedValue> arguments, bool with_numbers) {
  const Signature signature(callee_name(call));
  Message list;
  for (const auto [index, argument] : enumerate(arguments)) {
    const Message text = text_of(argument, signature.type_of_argument(call, index), with_numbers);
    if (!text.empty() && !list.empty()) list.push_back({Kind::text, literal(" ")});
    append_range(list, text);
  }
  return list;
}

/// A variadic function whose last named parameter is a pointer is taken to format as printf does.
bool MessageWriter::follow_printf(const CallInst& call, ArrayRef<SkippedValue> arguments) {
  const StringRef name = callee_name(call).ltrim('_');
  const bool takes_list = name.starts_with("v") && name.contains("printf");
  const unsigned named = call.getFunctionType()->getNumParams() - (takes_list ? 1 : 0);
  if ((!takes_list && !call.getFunctionType()->isVarArg()) || named == 0 || named > arguments.size() ||
      !arguments[named - 1].type->isPointerTy())
    return false;
  Message text = text_of(arguments[named - 1], "char const*", false);
  if (text.size() == 1 && text[0].kind == Kind::text) text[0].kind = Kind::format;
  for (const SkippedValue& argument : takes_list ? ArrayRef(variadic_) : arguments.drop_front(named))
    append_range(text,
                 as_argument(text_of(argument, argument.type->isPointerTy() ? "char const*" : "", true), nullptr));
  if (name.contains("sprintf") || name.contains("snprintf")) {
    code_.overwrite(arguments[0]);
    if (arguments[0].object != nullptr) write(arguments[0].object, text, true);
  } else {
    write(nullptr, text, true);
  }
  return true;
}

void MessageWriter::follow_insertion(const SkippedValue& stream, const SkippedValue& value, StringRef type) {
  const Value* const key = stream_key(stream);
  if (const std::optional<HostAddress> manipulator =
          value.object != nullptr ? marked_address(*value.object) : std::nullopt) {
    const std::string name = Signature(manipulator->symbol).name;
    if (name == "endl") write(key, {{Kind::text, literal("\n")}}, true);
    if (name == "hex") hexadecimal_streams_.insert(key);
    if (name == "dec") hexadecimal_streams_.erase(key);
    return;
  }
  if (type.contains("::_Set") || type.contains("::__iom_")) return;  // From <iomanip>.
  const bool is_scalar = !type.contains("::");
  Message text = text_of(value, type, is_scalar);
  if (text.empty() && !type.contains("basic_string<")) text = {{Kind::unknown}};
  for (MessagePiece& piece : text)
    if (hexadecimal_streams_.contains(key) && is_contained({Kind::signed_number, Kind::unsigned_number}, piece.kind))
      piece.kind = Kind::hexadecimal;
  write(key, text, true);
}

bool MessageWriter::follow_replacement(const CallInst& call, ArrayRef<SkippedValue> arguments) {
  if (arguments.size() != 3 || !callee_name(call).contains("replace_all") || arguments[0].object == nullptr ||
      arguments[1].at_cut == nullptr || !constant_string(arguments[1].at_cut) || !arguments[2].type->isPointerTy())
    return false;
  const StringRef type = callee_name(call).contains("replace_all_in_string") ? "char const*" : "";
  write(arguments[0].object, as_argument(text_of(arguments[2], type, false), arguments[1].at_cut), true);
  return true;
}

SkippedValue MessageWriter::follow(CallInst& call, ArrayRef<SkippedValue> arguments) {
  SkippedValue result{call.getType(), nullptr, call.getType()->isPointerTy() ? &call : nullptr};
  if (arguments.empty() || follow_printf(call, arguments)) return result;
  const Signature signature(callee_name(call));
  const StringRef name = signature.name;
  const auto joined = [&](bool with_numbers) {
    Message text;
    for (const auto [index, argument] : drop_begin(enumerate(arguments))) {
      const StringRef type = signature.type_of_argument(call, index);
      append_range(text, text_of(argument, type, with_numbers || (type == "char" && !signature.is_constructor)));
    }
    return text;
  };
  const SkippedValue& first = arguments[0];
  const bool is_text = callee_of(call) != nullptr && is_text_function(*callee_of(call));
  if (signature.is_destructor) return result;
  if (name == "operator<<" && arguments.size() >= 2) {
    follow_insertion(first, arguments.back(), signature.type_of_argument(call, arguments.size() - 1));
  } else if (first.object != nullptr && (signature.is_constructor || call.hasStructRetAttr())) {
    Message text = joined(name == "to_string");
    if (name == "basic_format" && text.size() == 1 && text[0].kind == Kind::text) text[0].kind = Kind::format;
    if (text.empty() && !signature.is_constructor) text = {{Kind::unknown}};
    write(first.object, text, false);
  } else if (first.object != nullptr && name == "operator%") {
    const auto given =
        count_if(texts_.lookup(first.object), [](const MessagePiece& each) { return each.kind == Kind::argument; });
    write(first.object, as_argument(joined(true), literal("%" + itostr(given + 1) + "%")), true);
  } else if (first.object != nullptr && is_text) {
    const bool appends = is_contained({"operator+=", "append", "push_back"}, name);
    if (appends || name == "operator=" || name == "assign") write(first.object, joined(false), appends);
  } else {
    const bool writes_c_string = name == "perror" || name == "fputs";
    write(nullptr, writes_c_string ? text_of(first, "char const*", false) : listed(call, arguments, false), true);
    for (const auto [index, argument] : enumerate(arguments)) {
      const bool is_read = index == 0 && (signature.is_const || writes_c_string);
      if (argument.type->isPointerTy() && !is_read && !signature.type_of_argument(call, index).contains(" const"))
        code_.overwrite(argument);
    }
    return result;
  }
  if (!signature.is_const && isa_and_present<AllocaInst>(first.object)) code_.overwrite(first);
  if (call.getType()->isPointerTy()) result.object = first.object;
  return result;
}

void MessageWriter::follow_ending(CallInst& call, const Ending& ending, ArrayRef<SkippedValue> arguments,
                                  const SkippedValue& detail) {
  Message shown = std::exchange(texts_[nullptr], {});
  if (builtin_of(call) || !follow_printf(call, arguments)) {
    if (ending.detail != nullptr) show(text_of(detail, "char const*", false));
    if (callee_name(call) == "__cxa_throw") show(text_of(arguments[0], "", false));
    if (ending.is_foreign) show(listed(call, arguments, true));
  }
  Message& last = texts_[nullptr];
  if (!shown.empty() && !last.empty()) shown.push_back({Kind::text, literal(" ")});
  last.insert(last.begin(), shown.begin(), shown.end());
}

Message MessageWriter::message() {
  if (Message shown = texts_.lookup(nullptr); !shown.empty()) return shown;
  if (!latest_.empty()) return latest_;
  Message list;
  for (Value* each : literals_) {
    if (!list.empty()) list.push_back({Kind::text, literal(" ")});
    list.push_back({Kind::text, each});
  }
  return list;
}

}  // namespace weft::compiler
