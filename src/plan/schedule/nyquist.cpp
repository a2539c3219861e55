#include "plan/schedule/nyquist.hpp"

#include <algorithm>

namespace fleetfft {
namespace {

using kernels::kIn;
using kernels::kOut;
using kernels::PrePost;

ArrayView last_modes(const ArrayView& view, int axis) {
  LocalArray array = nyquist_array(view.array, axis);
  array.strides = view.apart_strides;
  ArrayView part = view.has_last_apart ? ArrayView{array, {view.memory.nyquist}} : view.part(array.box);
  part.array.padded_row = 0;
  return part;
}

ArrayView other_modes(const ArrayView& view, int axis) {
  Box box = view.array.box;
  --box[axis].end;
  ArrayView part = view.part(box);
  part.array.padded_row = 0;
  return part;
}

}  // namespace

bool can_take_nyquist_apart(const Sweep& sweep, int real_axis) {
  if (sweep.axis == kByBoxes || sweep.kind == PassKind::cufft) return false;
  if (sweep.axis != real_axis) return true;
  const kernels::MapRecipe* maps = sweep.recipe.maps;
  const kernels::Side real_side = sweep.before.real ? kIn : kOut;
  return sweep.kind == PassKind::single && sweep.recipe.operation == kernels::Operation::dft &&
         sweep.paired[real_side] &&
         (maps[kIn].prepost == PrePost::real_pre || maps[kOut].prepost == PrePost::real_post) &&
         maps[kIn].window == 0 && maps[kOut].window == 0;
}

LocalArray nyquist_array(LocalArray spectrum, int real_axis) {
  spectrum.box[real_axis].begin = spectrum.box[real_axis].end - 1;
  spectrum.strides = dense_strides(extents_of(spectrum.box));
  spectrum.padded_row = 0;
  spectrum.bytes = spectrum.box.points() * spectrum.element_bytes();
  return spectrum;
}

ArrayView packed_view(const ArrayView& reals, const LocalArray& spectrum, int real_axis, Location nyquist) {
  ArrayView view{spectrum, {.base = reals.memory.base, .nyquist = nyquist}};
  view.has_last_apart = true;
  view.apart_strides = nyquist_array(spectrum, real_axis).strides;
  view.apart_strides[real_axis] = 0;
  for (int axis = 0; axis < real_axis; ++axis) view.array.strides[axis] = reals.array.strides[axis] / 2;
  return view;
}

std::vector<std::vector<SweepJob>> with_nyquist_launches(std::vector<SweepJob> jobs, int real_axis) {
  std::vector<std::vector<SweepJob>> launches(1);
  bool rows_are_done = false;
  for (SweepJob& job : jobs) {
    rows_are_done |= job.sweep->axis == real_axis;
    if (job.sweep->axis == real_axis || !(job.views[kIn].has_last_apart || job.views[kOut].has_last_apart)) continue;
    const SweepJob apart{job.sweep, {last_modes(job.views[kIn], real_axis), last_modes(job.views[kOut], real_axis)}};
    launches.insert(rows_are_done ? launches.end() : launches.end() - 1, {apart});
    for (ArrayView& view : job.views) view = other_modes(view, real_axis);
  }
  *std::ranges::find(launches, true, &std::vector<SweepJob>::empty) = std::move(jobs);
  return launches;
}

}  // namespace fleetfft
