// Textures and samplers for every device. docs/guides/textures.md describes them.
#pragma once

#include <weft/texture/levels.hpp>
#include <weft/texture/texture.hpp>
#include <weft/weft.hpp>
