#include "plan/tile_layout.hpp"

#include <algorithm>
#include <bit>

namespace fleetfft {
namespace {

using kernels::kIn;
using kernels::kOut;
using kernels::SweepRecipe;

// Lines start so many banks apart that the threads of one access, which spans several lines, all hit different banks.
int pitch_of(const SweepRecipe& sweep, int element_bytes) {
  if (sweep.stages == 1 && sweep.ports[kIn].staged == 0 && sweep.ports[kOut].staged == 0) return 0;
  const int banks = kLineBytes / element_bytes;
  const int least = static_cast<int>(sweep.padded(sweep.points - 1)) + 1;
  const kernels::Mapping& mapping = sweep.mapping;
  if (sweep.lines == 1 || (mapping.along_points != 0 && mapping.lanes % banks == 0)) return least;
  const int step = mapping.along_points != 0 ? mapping.lanes % banks : std::max(1, banks / mapping.abreast);
  int pitch = least;
  while (step == 1 ? pitch % 2 == 0 : pitch % banks != step % banks) ++pitch;
  return pitch;
}

}  // namespace

bool is_rows(const SweepRecipe& sweep) {
  return sweep.ports[kIn].mapping.along_points != 0 && sweep.ports[kOut].mapping.along_points != 0;
}

void lay_out_tile(SweepRecipe& sweep, const Factoring& factoring, int abreast, int line_rounds, int element_bytes) {
  const int lanes = factoring.lanes;
  sweep.stages = static_cast<int>(factoring.radices.size());
  std::copy(factoring.radices.begin(), factoring.radices.end(), sweep.radices);
  sweep.mapping = {is_rows(sweep), lanes, abreast};
  sweep.lines = abreast * line_rounds;
  sweep.warp_local = is_rows(sweep) && kWarp % lanes == 0;
  for (const auto side : {kIn, kOut}) {
    kernels::PortRecipe& port = sweep.ports[side];
    // Whole warps move a row whose own lanes would make short runs.
    const int least_run = sweep.pairs_modes(side) ? kWarp * element_bytes : kLineBytes / 2;
    const bool by_warps = port.mapping.along_points != 0 && lanes * element_bytes < least_run && sweep.points > 1;
    port.staged = by_warps || sweep.pairs_modes(side);
    port.mapping = {port.mapping.along_points, lanes, abreast};
    if (!by_warps) continue;
    port.mapping.lanes = std::min<int>(kWarp, std::bit_ceil<unsigned>(sweep.port_items(side)));
    port.mapping.abreast = kernels::round_up(lanes * abreast, kWarp) / port.mapping.lanes;
    sweep.warp_local = 0;
  }
  sweep.pitch = pitch_of(sweep, element_bytes);
}

void lay_out_copy(kernels::PassRecipe& recipe) {
  constexpr int kThreads = 256;
  constexpr int kPointsAThread = 8;
  SweepRecipe& sweep = recipe.sweeps[0];
  const int whole = static_cast<int>(std::bit_ceil<unsigned>(sweep.length));
  const int lanes = std::min(whole, is_rows(sweep) ? kThreads : kThreads / kWarp);
  sweep.points = std::min(whole, lanes * kPointsAThread);
  sweep.ports[kIn].mapping = {is_rows(sweep), lanes, kThreads / lanes};
  sweep.lines = kThreads * kPointsAThread / sweep.points;
  recipe.threads = kThreads;
}

}  // namespace fleetfft
