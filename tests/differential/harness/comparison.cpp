#include "comparison.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <random>
#include <stdexcept>

namespace differential {
namespace {

/// Half of the words are small, or at an edge of some type's range.
std::vector<u8> random_bytes(std::mt19937_64& random, std::size_t count) {
  std::vector<u8> bytes(count);
  for (std::size_t at = 0; at < count; at += sizeof(u64)) {
    const u64 power = u64{1} << ((8 << random() % 4) - 1);
    const u64 edges[] = {0, ~u64{0}, power, power - 1, -power, random() % 16, -(random() % 16), 0x7ff00000'7f800000};
    const u64 word = random() % 2 == 0 ? random() : edges[random() % std::size(edges)];
    std::memcpy(&bytes[at], &word, std::min(sizeof word, count - at));
  }
  return bytes;
}

std::string hexadecimal(const u8* element, std::size_t bytes) {
  std::string text = "0x";
  for (std::size_t i = bytes; i-- > 0;) {
    char digits[3];
    std::snprintf(digits, sizeof digits, "%02x", element[i]);
    text += digits;
  }
  return text;
}

Arguments with_buffers(Arguments arguments, const u8* input, u8* output, u8* scratch) {
  arguments.input = input;
  arguments.output = output;
  arguments.scratch = scratch;
  return arguments;
}

}  // namespace

Comparison::Comparison(const Case& test) : test_(test) {
  std::mt19937_64 random(test.seed << 32 ^ test.number);
  for (u32& word : arguments_.words) word = static_cast<u32>(random());
  for (u8& byte : arguments_.bytes) byte = static_cast<u8>(random());
  input_ = random_bytes(random, test.input_bytes);
  initial_output_ = random_bytes(random, test.output_bytes);
}

Comparison::Prepared Comparison::prepare(u32 launch) const {
  Prepared prepared = {input_, arguments_};
  if (test_.prepare != nullptr) test_.prepare(launch, prepared.input.data(), prepared.arguments);
  return prepared;
}

Comparison::Outputs Comparison::run_in_order(host::Order order) const {
  Outputs outputs(test_.launches, initial_output_);
  for (u32 launch = 0; launch < test_.launches; ++launch) {
    const auto [input, arguments] = prepare(launch);
    Bytes scratch(test_.scratch_bytes);
    host::run(test_, with_buffers(arguments, input.data(), outputs[launch].data(), scratch.data()), order);
  }
  return outputs;
}

Comparison::Outputs Comparison::run_on_host() const {
  Outputs outputs = run_in_order(host::Order::forward);
  if (const std::string race = first_difference(run_in_order(host::Order::backward), outputs); !race.empty())
    throw std::logic_error("the generator is wrong: with the threads in reverse order, " + race);
  return outputs;
}

Comparison::Outputs Comparison::run_on(const weft::queue& q) const {
  Outputs outputs;
  for (u32 launch = 0; launch < test_.launches; ++launch) {
    const auto [bytes, arguments] = prepare(launch);
    const weft::buffer<u8> input(q, bytes);
    weft::buffer<u8> output(q, initial_output_), scratch(q, test_.scratch_bytes);
    test_.launch(q, test_.grid, with_buffers(arguments, input.data(), output.data(), scratch.data()));
    outputs.push_back(q.read(output));
  }
  return outputs;
}

std::string Comparison::first_difference(const Outputs& actual, const Outputs& expected) const {
  for (u32 launch = 0; launch < test_.launches; ++launch) {
    const std::string difference = first_difference(actual[launch], expected[launch]);
    if (difference.empty()) continue;
    return test_.launches == 1 ? difference : "in launch " + std::to_string(launch) + ", " + difference;
  }
  return {};
}

std::string Comparison::first_difference(const Bytes& actual, const Bytes& expected) const {
  const std::size_t at = std::ranges::mismatch(actual, expected).in1 - actual.begin();
  if (at == actual.size()) return {};
  const Field& field = *std::prev(std::ranges::upper_bound(test_.fields, at, {}, &Field::offset));
  const std::size_t index = (at - field.offset) / field.element_bytes;
  const std::size_t start = field.offset + index * field.element_bytes;
  return std::string(field.name) + "[" + std::to_string(index / field.row_length) + "][" +
         std::to_string(index % field.row_length) + "] is " + hexadecimal(&actual[start], field.element_bytes) +
         ", and on the host " + hexadecimal(&expected[start], field.element_bytes);
}

}  // namespace differential
