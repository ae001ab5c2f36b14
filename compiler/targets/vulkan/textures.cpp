#include "compiler/targets/vulkan/textures.hpp"

#include "compiler/ir/textures.hpp"

namespace weft::compiler {
namespace {

using Id = Assembler::Id;
using image::VulkanTextureBinding;

class TextureWriter {
 public:
  TextureWriter(const CallInst& access, Assembler& out, ShaderInterface& interface,
                function_ref<Id(const Value*)> value)
      : access_(access), out_(out), interface_(interface), value_(value), type_(texture_type_of(access)) {}

  Id sample() {
    out_.require(spv::CapabilitySampledImageArrayNonUniformIndexing);
    const Id real = out_.type(Type::getFloatTy(access_.getContext()));
    const Id channel = type_.format.is_integer()
                           ? out_.shared(spv::OpTypeInt, 0, {32, type_.format.kind == channel_kind::signed_integer})
                           : real;
    const Id third = type_.shape == texture_shape::layers
                         ? out_.compute(spv::OpConvertUToF, real, {operand(texture_operand::layer)})
                         : operand(texture_operand::z);
    const Id texture =
        descriptor(VulkanTextureBinding::sampled,
                   out_.shared(spv::OpTypeSampledImage, 0, {image_type(channel, spv::ImageFormatUnknown)}));
    const Id level = constant_argument(access_, texture_operand::has_level) != 0
                         ? operand(texture_operand::level)
                         : out_.shared(spv::OpConstant, real, {0});
    const Id channels = out_.compute(spv::OpImageSampleExplicitLod, out_.vector_type(channel, 4),
                                     {texture, coordinates(real, third), spv::ImageOperandsLodMask, level});
    return channel == out_.uint_type() ? channels : out_.compute(spv::OpBitcast, words_type(), {channels});
  }

  Id load_or_store() {
    out_.require(spv::CapabilityStorageImageArrayNonUniformIndexing);
    out_.require(spv::CapabilityStorageImageExtendedFormats);
    constexpr spv::ImageFormat by_size[] = {spv::ImageFormatR8ui, spv::ImageFormatR16ui, spv::ImageFormatR32ui,
                                            spv::ImageFormatRg32ui, spv::ImageFormatRgba32ui};
    const Id texture =
        descriptor(VulkanTextureBinding::storage, image_type(out_.uint_type(), by_size[Log2_32(type_.format.bytes())]));
    const Id position = coordinates(out_.uint_type(), operand(texture_operand::z));
    // Barriers order only the texels that are not private.
    constexpr std::uint32_t shared = spv::ImageOperandsNonPrivateTexelMask;
    if (builtin_of(access_) == Builtin::load_texel)
      return out_.compute(spv::OpImageRead, words_type(), {texture, position, shared});
    const auto words = map_to_vector(seq(4U), [&](unsigned i) { return operand(texture_operand::first_word + i); });
    out_.add(Assembler::code, spv::OpImageWrite,
             {texture, position, out_.compute(spv::OpCompositeConstruct, words_type(), words), shared});
    return 0;
  }

 private:
  Id operand(unsigned index) const { return value_(access_.getArgOperand(index)); }
  Id words_type() { return out_.vector_type(out_.uint_type(), 4); }

  /// Only a storage image has a `format`.
  Id image_type(Id channel, spv::ImageFormat format) {
    const std::uint32_t dimensions = type_.shape == texture_shape::volume ? spv::Dim3D : spv::Dim2D, is_depth = 0,
                        is_arrayed = type_.shape == texture_shape::layers ? 1 : 0, is_multisampled = 0,
                        use = format == spv::ImageFormatUnknown ? 1 : 2;
    return out_.shared(spv::OpTypeImage, 0, {channel, dimensions, is_depth, is_arrayed, is_multisampled, use, format});
  }

  Id coordinates(Id scalar, Id third) {
    Assembler::Words all{operand(texture_operand::x), operand(texture_operand::y)};
    if (type_.shape != texture_shape::plane) all.push_back(third);
    return out_.compute(spv::OpCompositeConstruct, out_.vector_type(scalar, all.size()), all);
  }

  /// Each thread may use another texture. A driver that can prove otherwise drops the loop that this may take.
  Id descriptor(VulkanTextureBinding binding, Id type) {
    out_.require(spv::CapabilityShaderNonUniform);
    const Id index = out_.compute(spv::OpUConvert, out_.uint_type(), {operand(texture_operand::native)});
    const Id element = out_.compute(spv::OpAccessChain, out_.pointer_type(spv::StorageClassUniformConstant, type),
                                    {interface_.texture_array(binding, type), index});
    const Id loaded = out_.compute(spv::OpLoad, type, {element});
    for (const Id each : {index, element, loaded}) out_.decorate(each, spv::DecorationNonUniform);
    return loaded;
  }

  const CallInst& access_;
  Assembler& out_;
  ShaderInterface& interface_;
  function_ref<Id(const Value*)> value_;
  texture_type type_;
};

}  // namespace

Id write_texture_access(const CallInst& access, Assembler& out, ShaderInterface& interface,
                        function_ref<Id(const Value*)> value) {
  TextureWriter writer(access, out, interface, value);
  return is_texel_access(access) ? writer.load_or_store() : writer.sample();
}

}  // namespace weft::compiler
