#include "host/lone_prepost.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include "host/host_passes.hpp"
#include "host/machine.hpp"
#include "host/prepost_steps.hpp"

namespace fleetfft {
namespace {

using kernels::PrePost;

constexpr unsigned kAllPoints = std::numeric_limits<int>::max();

// Whether the points of a line are evenly spaced in one array, and need no conversion.
bool is_evenly_spaced(const kernels::MapRecipe& map) {
  const kernels::MapRecipe plain{.element = map.element,
                                 .length = map.length,
                                 .window = map.window,
                                 .stride = map.stride,
                                 .prepost = map.prepost,
                                 .staged = map.staged,
                                 .mapping = map.mapping};
  return map.element != kernels::Element::split && std::memcmp(&map, &plain, sizeof map) == 0;
}

// One side of a line whose map is evenly spaced. The strides count reals.
template <class T>
struct SpacedLine {
  T* first;
  Offset stride;
  unsigned points;  // those beyond them read as zero and are not written
  bool is_complex;

  SpacedLine(const kernels::SweepRecipe& recipe, const kernels::SweepArguments& arguments, Side side, unsigned number)
      : points(recipe.maps[side].window != 0 ? recipe.maps[side].window : kAllPoints),
        is_complex(recipe.maps[side].element == kernels::Element::complex) {
    const int parts = is_complex ? 2 : 1;
    first =
        static_cast<T*>(arguments.maps[side].base) + parts * kernels::find_line(recipe, arguments, side, number).offset;
    stride = parts * Offset{arguments.maps[side].point_stride};
  }

  Complex<T> load(unsigned point) const {
    if (point >= points) return {};
    return {first[point * stride], is_complex ? first[point * stride + 1] : 0};
  }
  void store(unsigned point, Complex<T> value) const {
    if (point >= points) return;
    first[point * stride] = value.re;
    if (is_complex) first[point * stride + 1] = value.im;
  }
};

// Calls body(flag) with the flag as a constant.
template <class Body>
void with_constant(bool flag, Body body) {
  flag ? body(true) : body(false);
}

template <class T>
[[gnu::flatten]] void process_steps(const kernels::SweepRecipe& sweep, int begin, int end, SpacedLine<T> from,
                                    SpacedLine<T> to, const Complex<T>* twiddles, T scale) {
  const auto run = [&](kernels::SweepRecipe recipe) {
    run_prepost_steps(
        recipe, begin, end, [&](int point) { return from.load(point); }, [&](int index) { return twiddles[index]; },
        [&](int point, Complex<T> value) { to.store(point, value * scale); });
  };
  with_constant_prepost(sweep, kIn, [&](kernels::SweepRecipe recipe) {
    const PrePost kind = recipe.maps[kIn].prepost;
    const bool precedes_dft = kind == PrePost::interleave || kind == PrePost::unrotate || kind == PrePost::extend;
    if (kind < PrePost::interleave || from.is_complex == precedes_dft || to.is_complex != precedes_dft ||
        std::min(from.points, to.points) != kAllPoints)
      return run(recipe);
    // These are the cosines or sines of a whole real line. The assignments change nothing, but they tell the compiler
    // enough to drop the loop's branches, which more than doubles its speed.
    from.points = to.points = kAllPoints;
    from.is_complex = !precedes_dft;
    to.is_complex = precedes_dft;
    with_constant(recipe.sine != 0, [&](bool sine) {
      with_constant(recipe.type == 4, [&](bool is_fourth) {
        recipe.sine = sine;
        recipe.type = is_fourth ? 4 : kind >= PrePost::extend ? 1 : 2;  // the steps of types II and III are alike
        run(recipe);
      });
    });
  });
}

template <class T>
void process_lines(const kernels::SweepRecipe& sweep, const kernels::SweepArguments& arguments) {
  constexpr int kStepsAtOnce = 256;  // of each line in turn, so that neighbouring columns share their cache lines
  const auto* twiddles = static_cast<const Complex<T>*>(arguments.maps[kIn].prepost_twiddles);
  const T scale = sweep.scaled != 0 ? static_cast<T>(arguments.scale) : 1;
  const int steps = sweep.prepost_items(kIn);
  const int at_once = sweep.maps[kIn].mapping.along_points != 0 ? steps : kStepsAtOnce;
  for (int start = 0; start < steps; start += at_once)
    for (unsigned line = 0; line < arguments.lines; ++line)
      if (sweep.padded_rows == 0 || kernels::nearest_real_line(sweep, arguments, line) == line)
        process_steps<T>(sweep, start, std::min(start + at_once, steps), {sweep, arguments, kIn, line},
                         {sweep, arguments, kOut, line}, twiddles, scale);
}

}  // namespace

bool is_lone_prepost(const kernels::SweepRecipe& sweep) {
  return sweep.operation == kernels::Operation::copy && sweep.maps[kIn].prepost != PrePost::none;
}

Launcher make_prepost_launcher(const Pass& pass) {
  const kernels::SweepRecipe& sweep = pass.recipe.sweeps[0];
  if (!std::ranges::all_of(sweep.maps, is_evenly_spaced)) return make_block_launcher(pass);
  const auto process = pass.recipe.real_bytes == sizeof(float) ? process_lines<float> : process_lines<double>;
  return [sweep, process](const kernels::PassArguments& arguments, Stream /*stream*/) {
    process(sweep, arguments.sweeps[0]);
  };
}

}  // namespace fleetfft
