#include "compiler/lower/print.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/texts.hpp"
#include "compiler/link/library.hpp"
#include "contract/print_format.hpp"

namespace weft::compiler {
namespace {

/// One argument in a printf record.
struct Item {
  Value* value;
  bool is_text = false;
  Value* precision = nullptr;  ///< limits a string's length; negative or null for no limit
};

Error problem(const Twine& text) { return createStringError(text); }

bool is_real(const Type* type) { return type->isFloatTy() || type->isDoubleTy(); }

class ItemReader {
 public:
  explicit ItemReader(CallInst& call) : call_(call) {}

  Error read(const image::FormatPiece& piece) {
    Value* precision = nullptr;
    if (piece.width == "*")
      if (Error error = take('d')) return error;
    if (piece.precision == "*") {
      if (Error error = take('d')) return error;
      precision = items.back().value;
    } else if (piece.precision) {
      unsigned digits = 0;
      to_integer(*piece.precision, digits, 10);
      precision = ConstantInt::get(Type::getInt32Ty(call_.getContext()), digits);
    }
    if (piece.length == "L" || (!piece.length.empty() && StringRef("cs").contains(piece.conversion)))
      return problem("wide characters and long double are not supported");
    if (Error error = take(piece.conversion)) return error;
    items.back().precision = precision;
    return Error::success();
  }

  SmallVector<Item> items;

 private:
  Error take(char conversion) {
    if (!StringRef("diuoxXcfFeEgGaAsp").contains(conversion))
      return problem("the conversion %" + Twine(conversion) + " is not supported");
    if (next_ == call_.arg_size()) return problem("the format needs more arguments");
    Value* const argument = call_.getArgOperand(next_);
    Type* const type = argument->getType();
    const bool fits = StringRef("diuoxXc").contains(conversion) ? type->isIntegerTy(32) || type->isIntegerTy(64)
                      : StringRef("sp").contains(conversion)    ? type->isPointerTy()
                                                                : is_real(type);
    if (!fits)
      return problem("argument " + Twine(next_ + 1) + " does not have the type that %" + Twine(conversion) + " needs");
    items.push_back({argument, conversion == 's'});
    ++next_;
    return Error::success();
  }

  CallInst& call_;
  unsigned next_ = 1;
};

Expected<SmallVector<Item>> items_of(CallInst& call) {
  if (!call.use_empty()) return problem("its return value cannot be used");
  ItemReader reader(call);
  reader.items.push_back({call.getArgOperand(0), true});
  if (const std::optional<StringRef> format = constant_string(call.getArgOperand(0))) {
    const auto pieces = image::split_format(*format);
    if (!pieces) return problem("the format ends inside a conversion");
    for (const image::FormatPiece& piece : *pieces)
      if (piece.conversion != 0 && piece.conversion != '%')
        if (Error error = reader.read(piece)) return error;
    return reader.items;
  }
  for (Value* argument : drop_begin(call.args())) {
    if (!is_real(argument->getType()) && !argument->getType()->isIntegerTy())
      return problem("a format with %s or %p must be a constant string");
    reader.items.push_back({argument});
  }
  return reader.items;
}

/// Replaces the call with code that measures its record, reserves that many words of output, and writes the items if
/// they fit.
void write_record(CallInst& call, ArrayRef<Item> items, Texts& texts) {
  IRBuilder<> builder(&call);
  Type* const word = builder.getInt32Ty();
  Type* const pointer = builder.getPtrTy();

  Value* words = builder.getInt32(0);
  SmallVector<Value*> lengths(items.size());
  for (auto [item, length] : zip(items, lengths)) {
    const bool is_indexed = item.is_text && constant_string(item.value);
    words = builder.CreateAdd(words, builder.getInt32(is_indexed ? 1 : 2));
    if (!item.is_text || is_indexed) continue;
    Value* const limit =
        item.precision != nullptr ? builder.CreateZExtOrTrunc(item.precision, word) : builder.getInt32(~0U);
    length = call_reporting(builder, "text_length", word, {item.value, limit});
    words = builder.CreateAdd(words, builder.CreateLShr(builder.CreateAdd(length, builder.getInt32(3)), 2));
  }

  Value* at = call_reporting(builder, "reserve", pointer, {words});
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateIsNotNull(at), call.getIterator(), false));
  for (auto [item, length] : zip(items, lengths)) {
    if (length != nullptr) {
      at = call_reporting(builder, "text", pointer, {at, item.value, length});
    } else if (item.is_text) {
      at = call_reporting(builder, "word", pointer,
                          {at, builder.getInt32(texts.index_of(*constant_string(item.value)))});
    } else {
      at = call_reporting(builder, "number", pointer, {at, as_two_words(builder, item.value)});
    }
  }
  call.eraseFromParent();
}

}  // namespace

void lower_printing(Function& entry, image::Variant& variant) {
  Texts texts(variant.texts);
  const SmallVector<CallInst*> calls = calls_of(entry, Builtin::print);
  for (CallInst* call : calls) {
    if (Expected<SmallVector<Item>> items = items_of(*call)) {
      write_record(*call, *items, texts);
    } else {
      refuse(*call, "this printf cannot run in a kernel: " + toString(items.takeError()));
    }
  }
  variant.prints = !calls.empty();
}

bool can_print(CallInst& call) { return !errorToBool(items_of(call).takeError()); }

Value* as_two_words(IRBuilderBase& builder, Value* number) {
  if (number->getType()->isIntegerTy()) return builder.CreateZExtOrTrunc(number, builder.getInt64Ty());
  if (number->getType()->isFloatTy())
    return call_reporting(builder, "double_bits", builder.getInt64Ty(),
                          {builder.CreateBitCast(number, builder.getInt32Ty())});
  return builder.CreateBitOrPointerCast(number, builder.getInt64Ty());
}

}  // namespace weft::compiler
