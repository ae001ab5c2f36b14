// The standard kernels: reductions, scans, selection, sorting, histograms and more. docs/guides/algorithms.md describes
// them.
#pragma once

#include <weft/algorithms/across_devices.hpp>
#include <weft/algorithms/argsort.hpp>
#include <weft/algorithms/binary_search.hpp>
#include <weft/algorithms/elementwise.hpp>
#include <weft/algorithms/find.hpp>
#include <weft/algorithms/histogram.hpp>
#include <weft/algorithms/merge.hpp>
#include <weft/algorithms/range_views.hpp>
#include <weft/algorithms/reduce.hpp>
#include <weft/algorithms/scan.hpp>
#include <weft/algorithms/scan_by_key.hpp>
#include <weft/algorithms/segmented.hpp>
#include <weft/algorithms/segmented_sort.hpp>
#include <weft/algorithms/select.hpp>
#include <weft/algorithms/sets.hpp>
#include <weft/algorithms/sort.hpp>
#include <weft/algorithms/top_k.hpp>
#include <weft/algorithms/transpose.hpp>
