// The arrays, textures and surfaces that the API has handed out.
#pragma once

#include "runtime/cuda_api/context.hpp"

namespace weft::runtime::cuda_api {

/// An object uses only those of a later kind.
enum class ObjectKind : std::uint8_t { texture, surface, array };

/// Keeps `owner` until the handle is removed or its device is reset.
void add_object(ObjectKind kind, std::uint64_t handle, Context& context, std::shared_ptr<void> owner);
bool has_object(ObjectKind kind, std::uint64_t handle);
/// Waits for the object's device first. A handle of 0 is ignored.
void remove_object(ObjectKind kind, std::uint64_t handle);
void remove_objects_of(Context& context);

}  // namespace weft::runtime::cuda_api
