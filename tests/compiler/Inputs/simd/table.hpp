#pragma once

#include "cases.hpp"

/// The last entry of a table has no function.
struct Entry {
  Description description;
  void (*run)(State&);
};
