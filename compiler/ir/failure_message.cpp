#include "compiler/ir/failure_message.hpp"

#include "compiler/ir/builtins.hpp"
#include "contract/formatted_detail.hpp"
#include "contract/print_format.hpp"

namespace weft::compiler {
namespace {

using Kind = MessagePiece::Kind;

constexpr StringLiteral tags[] = {"text", "format",    "signed",  "unsigned", "hexadecimal",
                                  "real", "character", "unknown", "argument", "end"};

/// Literal text, a value with its conversion, or a conversion that is still open.
struct Segment {
  std::string text = {};
  std::string conversion = {};
  Value* value = nullptr;

  bool is_literal() const { return conversion.empty(); }
  bool is_open() const { return !is_literal() && value == nullptr; }
};
using Segments = std::vector<Segment>;

/// The conversion that takes the argument of a `*`, and shows nothing.
constexpr StringLiteral star = "*";

void add_format(Segments& segments, StringRef format) {
  const auto pieces = image::split_format(format);
  if (!pieces) return segments.push_back({format.str()});
  for (const image::FormatPiece& piece : *pieces) {
    segments.push_back({std::string(piece.literal)});
    // Boost.Format's "%1%" reads as a percent sign with a width.
    if (piece.conversion == '%') segments.push_back({piece.width.empty() ? "%" : "%" + std::string(piece.width) + "%"});
    if (piece.conversion == '%' || piece.conversion == 0) continue;
    std::string conversion = "%" + std::string(piece.flags);
    piece.width == "*" ? segments.push_back({"", star.str()}) : void(conversion += piece.width);
    if (piece.precision)
      piece.precision == "*" ? segments.push_back({"", star.str()}) : void((conversion += ".") += *piece.precision);
    if (piece.length != "L") conversion += piece.length;
    segments.push_back({piece.precision ? "bounded" : "", conversion + piece.conversion});
  }
}

void add_piece(Segments& segments, const MessagePiece& piece) {
  if (piece.value == nullptr || isa<UndefValue>(piece.value)) return segments.push_back({"?"});
  if (const std::optional<StringRef> text = constant_string(piece.value))
    return piece.kind == Kind::format ? add_format(segments, *text) : segments.push_back({text->str()});
  if (isa<ConstantPointerNull>(piece.value)) return;
  const std::string length = piece.value->getType()->isIntegerTy(64) ? "%ll" : "%";
  segments.push_back({"",
                      piece.kind == Kind::signed_number     ? length + "d"
                      : piece.kind == Kind::unsigned_number ? length + "u"
                      : piece.kind == Kind::hexadecimal     ? length + "x"
                      : piece.kind == Kind::real            ? "%g"
                      : piece.kind == Kind::character       ? "%c"
                                                            : "%s",
                      piece.value});
}

/// Replaces each occurrence of the placeholder, and returns whether there was any.
bool fill_placeholder(Segments& segments, StringRef placeholder, const Segments& argument) {
  Segments filled;
  bool found = false;
  for (const Segment& segment : segments) {
    StringRef rest = segment.text;
    for (; segment.is_literal() && rest.contains(placeholder); rest = rest.split(placeholder).second) {
      filled.push_back({rest.split(placeholder).first.str()});
      append_range(filled, argument);
      found = true;
    }
    filled.push_back({rest.str(), segment.conversion, segment.value});
  }
  segments = std::move(filled);
  return found;
}

void fill_conversion(Segments& segments, Segments argument) {
  const auto open = find_if(segments, std::mem_fn(&Segment::is_open));
  if (open == segments.end()) return;
  if (argument.size() == 1 && argument[0].value != nullptr) {
    const Type* const type = argument[0].value->getType();
    const char letter = open->conversion.back();
    if (StringRef(type->isIntegerTy() ? "diuoxXc" : type->isPointerTy() ? "" : "fFeEgGaA").contains(letter)) {
      argument[0].conversion = open->conversion;
    } else if (type->isPointerTy() && (letter != 's' || !open->text.empty())) {
      argument = {{"?"}};  // A string with a precision need not have an end.
    }
  }
  if (open->conversion == star) argument.clear();
  segments.insert(segments.erase(open), argument.begin(), argument.end());
}

/// Takes pieces from the front of `rest`, up to the end of the present argument.
Segments take_segments(ArrayRef<MessagePiece>& rest) {
  Segments segments;
  while (!rest.empty()) {
    const MessagePiece piece = rest.consume_front();
    if (piece.kind == Kind::end_argument) break;
    if (piece.kind != Kind::argument) {
      add_piece(segments, piece);
      continue;
    }
    const Segments argument = take_segments(rest);
    const StringRef placeholder = piece.value != nullptr ? constant_string(piece.value).value_or("") : "";
    if (placeholder.empty() || !fill_placeholder(segments, placeholder, argument)) fill_conversion(segments, argument);
  }
  return segments;
}

/// Returns the segment's text if that is known now.
std::optional<std::string> known_text(const Segment& segment) {
  if (segment.is_literal()) return segment.text;
  if (segment.is_open()) return segment.conversion == star ? "" : "?";
  const auto* const number = dyn_cast<ConstantInt>(segment.value);
  if (number == nullptr) return std::nullopt;
  if (segment.conversion == "%c") return std::string(1, static_cast<char>(number->getZExtValue()));
  if (segment.conversion == "%d" || segment.conversion == "%lld") return itostr(number->getSExtValue());
  return std::nullopt;
}

}  // namespace

CallInst* emit_failure(IRBuilderBase& builder, const Twine& what, Value* detail, const Message& message) {
  SmallVector<OperandBundleDef> bundles;
  for (const auto& [kind, value] : message)
    bundles.emplace_back(tags[static_cast<int>(kind)].str(), ArrayRef(&value, value != nullptr ? 1 : 0));
  return builder.CreateCall(&declare(*builder.GetInsertBlock()->getModule(), Builtin::fail),
                            {builder.CreateGlobalString(what.str()),
                             detail != nullptr ? detail : ConstantPointerNull::get(builder.getPtrTy())},
                            bundles);
}

Message message_of(const CallInst& failure) {
  Message message;
  for (const unsigned index : seq(failure.getNumOperandBundles())) {
    const OperandBundleUse bundle = failure.getOperandBundleAt(index);
    message.push_back({static_cast<Kind>(find(tags, bundle.getTagName()) - tags),
                       bundle.Inputs.empty() ? nullptr : bundle.Inputs[0].get()});
  }
  return message;
}

FormattedMessage format_message(const Message& message, function_ref<bool(const Value&)> may_read) {
  ArrayRef<MessagePiece> rest = message;
  FormattedMessage result;
  for (const Segment& segment : take_segments(rest)) {
    if (const std::optional<std::string> text = known_text(segment)) {
      result.format += join(split(*text, '%'), "%%");
    } else if (segment.value->getType()->isPointerTy()) {
      const bool fits = result.text == nullptr && may_read(*segment.value);
      if (fits) result.text = segment.value;
      result.format += fits ? "%s" : "?";
    } else {
      const bool fits = result.numbers.size() < image::FormattedDetail::max_numbers;
      if (fits) result.numbers.push_back(segment.value);
      result.format += fits ? segment.conversion : "?";
    }
  }
  result.format = join(split(StringRef(result.format).trim(), '\n'), " ");
  if (result.is_plain()) result.format = join(split(result.format, "%%"), "%");
  return result;
}

}  // namespace weft::compiler
