#pragma once

/// Throws if the spring is compressed.
int force(int stretch);

using Law = int (*)(int);
Law softer_law();

extern "C" int with_offset(int value);
