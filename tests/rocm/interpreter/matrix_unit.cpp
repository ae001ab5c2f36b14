// Products of matrices with 16 rows and columns. Elements lie where AMD's Matrix Instruction Calculator shows them.
#include "tests/rocm/interpreter/operations.hpp"

namespace weft_test::amd {
namespace {

constexpr u32 side = 16, max_depth = 32;

struct Place {
  u32 lane_group;  ///< of 16 lanes
  u32 index;       ///< among a lane's elements
};

struct Shape {
  /// Locates the `k`th element of a row of the left operand, or of a column of the right one.
  Place operand_place(u32 k) const {
    if (generation == 9) return {k / (depth / 4), k % (depth / 4)};
    if (generation == 11) return {0, k};
    return element_bits == 16 ? Place{k / 4 % 2, k / 8 * 4 + k % 4} : Place{k / 8, k % 8};
  }

  Place sum_place(u32 row) const {
    return generation == 9    ? Place{row / 4, row % 4}
           : generation == 11 ? Place{row % 2, row / 2}
                              : Place{row / 8, row % 8};
  }

  u32 generation, depth, element_bits;
};

template <class Sum> struct Product {
  using Matrix = std::array<std::array<Sum, side>, max_depth>;
  using Read = Sum (*)(u32 bits);

  Matrix gather(const Wave& wave, const Operand& operand, Read read) const {
    Matrix matrix{};
    for (u32 k = 0; k < shape.depth; ++k) {
      const auto [group, index] = shape.operand_place(k);
      const Row& row = wave.v[operand.first + index * shape.element_bits / 32];
      for (u32 i = 0; i < side; ++i) {
        if (shape.generation == 11 && row[i] != row[side + i])
          throw Fault("the halves of the wave hold different operands");
        matrix[k][i] = read(row[group * side + i] >> index * shape.element_bits % 32);
      }
    }
    return matrix;
  }

  void operator()(Wave& wave) const {
    if (wave.active() != low_bits(~u64{0}, wave.size)) throw Fault("a matrix instruction needs all lanes");
    const Matrix left = gather(wave, operands[1], readers[0]), right = gather(wave, operands[2], readers[1]);
    Matrix sums{};
    for (u32 i = 0; i < side; ++i) {
      const auto [group, index] = shape.sum_place(i);
      for (u32 j = 0; j < side; ++j)
        sums[i][j] =
            from_bits<Sum>(operands[3].kind == Operand::vector ? wave.v[operands[3].first + index][group * side + j]
                                                               : wave.read(operands[3], {}));
      for (u32 k = 0; k < shape.depth; ++k)
        for (u32 j = 0; j < side; ++j) sums[i][j] += left[k][i] * right[k][j];
    }
    for (u32 i = 0; i < side; ++i) {
      const auto [group, index] = shape.sum_place(i);
      for (u32 j = 0; j < side; ++j) wave.v[operands[0].first + index][group * side + j] = bits_of(sums[i][j]);
    }
  }

  Shape shape;
  std::vector<Operand> operands;
  std::array<Read, 2> readers;
};

}  // namespace

Instruction decode_matrix(Assembly& assembly, const Chip& chip) {
  std::string type = assembly.name.substr(std::string_view("v_mfma_f32_").size());
  if (!remove_prefix(type, "16x16x") || assembly.operands.size() != 4) unknown();
  const u32 depth = std::stoul(type);
  type.erase(0, type.find_first_not_of("0123456789_"));
  remove_suffix(type, "_1k");
  const auto shape = [&](u32 element_bits) {
    // Shallower ones work on several blocks at once.
    if (depth > max_depth || depth * element_bits < 128) unknown();
    return Shape{chip.generation(), depth, element_bits};
  };
  if (type == "i8" || type == "iu8") {
    const u32 signs = type == "i8" ? 3 : assembly.take_bits("neg_lo");
    const auto reader = [&](u32 index) -> Product<u32>::Read {
      if ((signs >> index & 1) != 0) return [](u32 bits) { return static_cast<u32>(sign_extended(bits, 8)); };
      return [](u32 bits) { return bits & 0xff; };
    };
    return {Product<u32>{shape(8), assembly.operands, {reader(0), reader(1)}}};
  }
  const std::map<std::string, Product<float>::Read> readers = {
      {"f32", [](u32 bits) { return from_bits<float>(bits); }},
      {"f16", [](u32 bits) { return static_cast<float>(from_bits<f16>(bits)); }},
      {"bf16", [](u32 bits) { return from_bits<float>(bits << 16); }}};
  if (!readers.contains(type) || assembly.name.find("_f32_") == std::string::npos) unknown();
  return {Product<float>{shape(type == "f32" ? 32 : 16), assembly.operands, {readers.at(type), readers.at(type)}}};
}

}  // namespace weft_test::amd
