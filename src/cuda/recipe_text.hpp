// Writes a recipe as C++ source, with the names of its members and enumerators, for the stub that NVRTC compiles.
#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <vector>

#include "kernels/recipe.cuh"

namespace fleetfft::recipe_text {

using Texts = std::vector<std::string>;

// Returns the source text that initialises a T to `value`. Members that have their default values are left out.
template <class T>
std::string initializer(const T& value, int depth = 0);

template <class Struct>
Texts member_initializers(int depth, const auto&... members) {
  static_assert((sizeof members + ...) == sizeof(Struct), "list every member of the recipe in recipe_text.hpp");
  return {initializer(members, depth)...};
}

// Name number `index` in a list such as "a, b, c". Throws if the list is too short.
inline std::string_view name_at(std::string_view list, std::size_t index) {
  for (; index > 0; --index) list = list.substr(std::min(list.find(','), list.size()) + 2);
  return list.substr(0, list.find(','));
}

// C++20 has no reflection, so the members and enumerators are listed below, in their order of declaration. A list that
// lacks a member does not compile. One that lacks an enumerator throws when a recipe uses it.
template <class T>
struct Listed;

#define FLEETFFT_MEMBERS(Type, ...)                                                                 \
  template <>                                                                                       \
  struct Listed<kernels::Type> : kernels::Type {                                                    \
    static constexpr const char* kNames = #__VA_ARGS__;                                             \
    Texts texts(int depth) const { return member_initializers<kernels::Type>(depth, __VA_ARGS__); } \
  }

#define FLEETFFT_ENUMERATORS(Type, ...)                                                                   \
  inline std::string qualified_name(kernels::Type value) {                                                \
    using enum kernels::Type;                                                                             \
    const auto all = {__VA_ARGS__};                                                                       \
    return fmt::format(#Type "::{}", name_at(#__VA_ARGS__, std::ranges::find(all, value) - all.begin())); \
  }

FLEETFFT_MEMBERS(ThreadMapping, along_points, threads_per_line, lines_per_block);
FLEETFFT_MEMBERS(SharedLayout, layer, line, point, block_points);
FLEETFFT_MEMBERS(MapRecipe, element, encoding, length, first_position, shifted, point_step, window, wraps, hop, band,
                 gap, nyquist, in_shared, shared_layout, last_apart, stride, pieces, uneven, remote, outer_loops,
                 outer_points, outer_layers, cut_layers, half_spectrum, evicts_first, fetches_wide, adds, listed,
                 mirrors, prepost, staged, mapping, swaps, chirps, twiddled, applies_op);
FLEETFFT_MEMBERS(SweepRecipe, operation, length, dft_length, points, type, sine, orthogonal, packs_reals, correlates,
                 applies_op, scaled, padded_rows, skew_grain, loops, row_points, hermitian, tensor_cores, stages,
                 radices, lines, layer_lines, layers, layer_grain, has_spare_layers, pitch, warp_local, mapping, maps);
FLEETFFT_MEMBERS(OpTerm::Weight, words);
FLEETFFT_MEMBERS(OpTerm, output, left, right, weight);
FLEETFFT_MEMBERS(FormulaRecipe, form, inputs, outputs, repeats, on_field, tabled, dimensions, components, projects,
                 term_count, terms, scaled, records, reads_stored, first_stored, conjugates, real_factors, even,
                 halved_axis, line_of_sight, sums, first_sum, table_starts);
FLEETFFT_MEMBERS(SolveRecipe, role, segment_points, singular, spare_axis);
FLEETFFT_MEMBERS(OpRecipe, count, formulas, inputs, outputs, axis, real, pair_axis, point_step, length, points, lines,
                 pitch, mapping, solve, binning, chip_sums);
FLEETFFT_MEMBERS(PassRecipe, real_bytes, threads, blocks_per_sm, kind, ring, cluster, cluster_values, persistent, paced,
                 has_idle_groups, sweeps, op);

FLEETFFT_ENUMERATORS(Operation, copy, dft, convolve)
FLEETFFT_ENUMERATORS(PrePost, none, pack, unpack, real_post, real_pre, interleave, deinterleave, rotate, unrotate,
                     extend, trim)
FLEETFFT_ENUMERATORS(Element, complex, real, split)
FLEETFFT_ENUMERATORS(Encoding, plain, half, narrow)
FLEETFFT_ENUMERATORS(OpForm, none, product, sum, reciprocal, threshold, stored, differential, projection, code,
                     bilinear, shells, tridiagonal, power)
FLEETFFT_ENUMERATORS(SolveRole, whole, condense, interfaces, substitute)
FLEETFFT_ENUMERATORS(PassKind, single, l2_fused, cluster_fused, op_fused, cufft)

template <class T>
std::string initializer(const T& value, int depth) {
  Texts items;
  if constexpr (std::is_enum_v<T>) {
    return qualified_name(value);
  } else if constexpr (std::is_integral_v<T>) {
    return std::to_string(value);
  } else if constexpr (std::is_array_v<T>) {
    for (const auto& element : value) items.push_back(initializer(element, depth + 1));
    while (!items.empty() && (items.back() == "0" || items.back() == "{}")) items.pop_back();
  } else {
    const Texts given = Listed<T>{value}.texts(depth + 1);
    static const Texts defaults = Listed<T>{}.texts(0);
    for (std::size_t index = 0; index < given.size(); ++index)
      if (given[index] != defaults[index])
        items.push_back(fmt::format(".{} = {}", name_at(Listed<T>::kNames, index), given[index]));
  }
  // A short list stays on one line. A long one gets a line for each item.
  std::string line = fmt::format("{{{}}}", fmt::join(items, ", "));
  const std::string new_line = "\n" + std::string(2 * depth + 2, ' ');
  return line.size() <= 90 ? line : fmt::format("{{{}{}}}", new_line, fmt::join(items, "," + new_line));
}

}  // namespace fleetfft::recipe_text
