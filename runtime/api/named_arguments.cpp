#include "runtime/api/named_arguments.hpp"

#include "runtime/core/message.hpp"

#include <bit>
#include <cstring>

namespace weft::runtime {
namespace {

using detail::abi::argument, detail::abi::form, detail::abi::number, detail::abi::type;
using Integer = __int128;

std::string describe(const type& described) {
  constexpr const char* names[] = {"", "bool", "int", "uint", "float", "bfloat"};
  std::string element = described.bytes == 0               ? "void"
                        : described.number == number::none ? concat(described.bytes, "-byte object")
                        : described.number == number::boolean
                            ? "bool"
                            : concat(names[static_cast<int>(described.number)], 8 * described.bytes);
  if (described.form == form::value) return element;
  return concat(described.form == form::span ? "span of " : "pointer to ", described.is_const != 0 ? "const " : "",
                element);
}

bool is_integer(const type& of) {
  return (of.number == number::signed_integer || of.number == number::unsigned_integer) && of.bytes >= 1 &&
         of.bytes <= 8;
}

bool is_real(const type& of) { return of.number == number::floating && (of.bytes == 4 || of.bytes == 8); }

template <class T> T read(const void* from, std::size_t bytes = sizeof(T)) {
  T value{};
  std::memcpy(&value, from, bytes);
  return value;
}

Integer integer_at(const void* from, const type& of) {
  const unsigned spare = 64 - 8 * of.bytes;
  const auto bits = read<std::uint64_t>(from, of.bytes);
  if (of.number == number::unsigned_integer) return bits;
  return static_cast<std::int64_t>(bits << spare) >> spare;
}

class Packer {
 public:
  Packer(const image::Kernel& kernel, Device& device, std::size_t index, const argument& given, std::byte* block)
      : kernel_(kernel),
        device_(device),
        index_(index),
        given_(given),
        wanted_(std::bit_cast<detail::abi::parameter>(kernel.parameters[index]).type),
        place_(block + kernel.parameters[index].offset) {}

  void run() {
    if (given_.type.form > form::span || given_.type.number > number::brain_floating)
      refuse("has a type of no known kind");
    if ((wanted_.form == form::value) != (given_.type.form == form::value)) refuse_type();
    wanted_.form == form::value ? value() : range();
  }

 private:
  template <class... Parts> [[noreturn]] void refuse(const Parts&... parts) const {
    fail(errc::invalid_argument, "cannot launch ", kernel_.name, ": argument ", index_ + 1, " ", parts...);
  }

  [[noreturn]] void refuse_type() const {
    refuse("has type ", describe(given_.type), ", and the parameter has ", describe(wanted_));
  }

  bool has_same_elements() const { return given_.type.number == wanted_.number && given_.type.bytes == wanted_.bytes; }

  template <class T> void write(const T& value, std::size_t offset = 0) {
    std::memcpy(place_ + offset, &value, sizeof value);
  }
  template <class T> void write_real(T value) {
    wanted_.bytes == 4 ? write(static_cast<float>(value)) : write(static_cast<double>(value));
  }

  void value() {
    if (given_.data == nullptr) refuse("is a value whose address is null");
    if (has_same_elements()) {
      std::memcpy(place_, given_.data, wanted_.bytes);
    } else if (is_integer(given_.type) && is_integer(wanted_)) {
      const Integer whole = integer_at(given_.data, given_.type);
      std::memcpy(place_, &whole, wanted_.bytes);
      if (integer_at(place_, wanted_) != whole)
        refuse("is ", whole < 0 ? "-" : "", static_cast<std::uint64_t>(whole < 0 ? -whole : whole),
               ", which does not fit ", describe(wanted_));
    } else if (is_integer(given_.type) && is_real(wanted_)) {
      write_real(integer_at(given_.data, given_.type));
    } else if (is_real(given_.type) && is_real(wanted_)) {
      write_real(given_.type.bytes == 4 ? read<float>(given_.data) : read<double>(given_.data));
    } else {
      refuse_type();
    }
  }

  void range() {
    const bool is_span = given_.type.form == form::span;
    const bool is_null = !is_span && given_.data == nullptr && given_.type.bytes == 0;
    const bool takes_anything = wanted_.form == form::pointer && wanted_.bytes == 0;
    if (!is_null && ((wanted_.form == form::span && !is_span) || (given_.type.is_const != 0 && wanted_.is_const == 0) ||
                     (!has_same_elements() && !takes_anything)))
      refuse_type();

    const Address start = is_span && given_.count == 0 ? 0 : address_of(given_.data);
    const Location location = device_.locate(start);
    if (start != 0 && location.kind != Location::Kind::buffer)
      refuse("points ", device_.explain_stray(start, location).value_or("to host memory; copy the data to a buffer"));
    std::size_t bytes = location.bytes_left;
    if (is_span && (__builtin_mul_overflow(given_.count, given_.type.bytes, &bytes) || bytes > location.bytes_left))
      refuse("has ", given_.count, " elements, which run past the end of its buffer");
    write(start);
    if (!kernel_.is_exported) {
      write(bytes, sizeof start);
    } else if (wanted_.form == form::span) {
      write(is_span ? given_.count : 0, sizeof start);
    }
  }

  const image::Kernel& kernel_;
  Device& device_;
  std::size_t index_;
  const argument& given_;
  type wanted_;
  std::byte* place_;
};

}  // namespace

std::vector<std::byte> pack_arguments(const image::Kernel& kernel, Device& device,
                                      std::span<const argument> arguments) {
  if (arguments.size() != kernel.parameters.size()) {
    std::string listed;
    for (const image::Parameter& each : kernel.parameters)
      listed += (listed.empty() ? "" : ", ") + describe(std::bit_cast<detail::abi::parameter>(each).type);
    fail(errc::invalid_argument, "cannot launch ", kernel.name, ": it takes ", kernel.parameters.size(), " arguments (",
         listed, "), and was given ", arguments.size());
  }
  std::vector<std::byte> block(std::max(kernel.argument_bytes, 1U));
  for (std::size_t index = 0; index < arguments.size(); ++index)
    Packer(kernel, device, index, arguments[index], block.data()).run();
  return block;
}

}  // namespace weft::runtime
