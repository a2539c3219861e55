#include "host/lane_maps.hpp"

#include <algorithm>
#include <array>
#include <tuple>

namespace fleetfft {

// Moves one run of points, for all lines of a tile.
template <class T, Side Which>
class LaneMap<T, Which>::Mover {
 public:
  Mover(const ScalarMaps<T>& maps, const Simd<T>& simd, std::span<const Line> lines, const LaneTile<T>& tile,
        const Run& run)
      : maps_(maps), simd_(simd), lines_(lines), tile_(tile), run_(run) {}

  void by_maps() const {
    for (int line = 0; line < line_count_; ++line) {
      T* parts = tile_.at(line, run_.begin);
      for (int point = run_.begin; point < run_.end; ++point, parts += 2 * width_) {
        if constexpr (Which == kIn) {
          const Complex<T> value = maps_.with_mirror_image(lines_[line], point, 0, maps_.load(lines_[line], point));
          parts[0] = value.re;
          parts[width_] = value.im;
        } else {
          maps_.store(lines_[line], point, 0, {parts[0], parts[width_]});
        }
      }
    }
  }

  void clear() const {
    for (int line = 0; line < line_count_; line += width_)
      std::fill(tile_.at(line, run_.begin), tile_.at(line, run_.end), 0);
  }

  // Without flattening, a call to find each line's address takes 7% of a small transform.
  [[gnu::flatten]] void plain(std::vector<T*>& starts) const {
    starts.resize(line_count_);
    const kernels::MapRecipe& map = maps_.recipe.maps[Which];
    if ((map.pieces | map.shifted | map.last_apart) == 0) {  // then lines differ only in their offsets
      std::ranges::transform(
          lines_, starts.begin(),
          [first = start_of(lines_[0]), offset = lines_[0].offset, parts = parts_](const Line& line) {
            return first + static_cast<std::ptrdiff_t>(line.offset - offset) * parts;
          });
    } else {
      std::ranges::transform(lines_, starts.begin(), [&](const Line& line) { return start_of(line); });
    }
    if (Which == kIn && element_ == kernels::Element::real) clear();
    move_parts(starts, 0);
    if (element_ == kernels::Element::split) {
      for (T*& start : starts) start = maps_.template imaginary_part<Which>(start);
      move_parts(starts, width_);
    }
    // Each of these modes stands for its mirror image too.
    for (int line = 0; Which == kIn && map.half_spectrum != 0 && line < line_count_; line += width_)
      for (T& part : std::span(tile_.at(line, run_.begin), tile_.at(line, run_.end))) part *= 2;
  }

 private:
  T* start_of(const Line& line) const {
    const bool crosses = maps_.template position<Which>(line, run_.begin, 0) >= maps_.recipe.maps[Which].band;
    const Line stored = maps_.template across_gap<Which>(line, crosses);
    if (!is_complex_) return maps_.template address<Which, T>(stored, run_.begin, 0);
    return reinterpret_cast<T*>(maps_.template address<Which, Complex<T>>(stored, run_.begin, 0));
  }

  // Moves both parts of complex elements. For other elements it moves one part, which lies at offset `part` in a point
  // of the bundle.
  void move_parts(const std::vector<T*>& starts, int part) const {
    for (int line = 0; line < line_count_;) {
      T* const points = tile_.at(line, run_.begin) + part;
      const Offset stride = stride_of(line);
      int neighbours = 1;
      while (!adds_ && line + neighbours < line_count_ &&
             starts[line + neighbours] - starts[line] == neighbours * parts_ &&
             (!strides_differ_ || stride_of(line + neighbours) == stride))
        ++neighbours;
      const int bundles = adds_ ? 0 : neighbours / width_;
      if (bundles > 0) {
        simd_.move_columns[Which](
            {starts[line], stride, is_complex_, count_, points, bundles, tile_.bundle_stride, scale_});
      } else if (!adds_ && !strides_differ_ && stride == parts_ && count_ * parts_ >= width_ &&
                 line + width_ <= line_count_) {
        simd_.move_rows[Which]({&starts[line], is_complex_, count_ * parts_, points, scale_});
      } else {
        move_scalars(&starts[line], line, std::min(width_, line_count_ - line), points);
      }
      line += std::max(bundles, 1) * width_;
    }
  }

  Offset stride_of(int line) const { return Offset{maps_.template stride_of<Which>(lines_[line])} * parts_; }

  void move_scalars(T* const* starts, int first_line, int lanes, T* points) const {
    const auto move = [scale = scale_, adds = adds_](T& stored, T& held) {
      Which == kIn ? held = stored : stored = adds ? stored + held * scale : held * scale;
    };
    const auto move_all = [&, count = count_, width = width_, is_complex = is_complex_](auto stride_of_lane) {
      for (int point = 0; point < count; ++point, points += 2 * width) {
        for (int lane = 0; lane < lanes; ++lane) {
          T* const element = starts[lane] + point * stride_of_lane(lane);
          move(element[0], points[lane]);
          if (is_complex) move(element[1], points[width + lane]);
        }
      }
    };
    if (!strides_differ_) return move_all([stride = stride_of(first_line)](int /*lane*/) { return stride; });
    constexpr int kMostLanes = 16;
    std::array<Offset, kMostLanes> strides{};
    for (int lane = 0; lane < lanes; ++lane) strides.at(lane) = stride_of(first_line + lane);
    move_all([&](int lane) { return strides[lane]; });
  }

  const ScalarMaps<T>& maps_;
  const Simd<T>& simd_;
  std::span<const Line> lines_;
  const LaneTile<T>& tile_;
  Run run_;
  int width_ = simd_.width;
  int line_count_ = static_cast<int>(lines_.size());
  int count_ = run_.end - run_.begin;
  kernels::Element element_ = maps_.recipe.maps[Which].element;
  bool is_complex_ = element_ == kernels::Element::complex;
  bool adds_ = maps_.recipe.maps[Which].adds != 0;  // the vector moves only overwrite
  int parts_ = is_complex_ ? 2 : 1;
  bool strides_differ_ = maps_.recipe.maps[Which].outer_points != 0;  // from one piece to the next
  T scale_ = maps_.recipe.scaled != 0 ? static_cast<T>(maps_.arguments.scale) : 1;
};

// A zone is a stretch of positions that the map treats alike. Lines that start at different positions cross an edge at
// different points, but all of them lie in one zone wherever the lowest and the highest do.
template <class T, Side Which>
void LaneMap<T, Which>::find_runs(const ScalarMaps<T>& maps, std::span<const Line> lines, int begin, int end) {
  const kernels::MapRecipe& map = maps.recipe.maps[Which];
  const bool has_pieces_along = map.pieces != 0 && map.point_step != 0;
  const bool has_edges =
      has_pieces_along || (map.window | map.band | map.nyquist | map.last_apart | map.half_spectrum) != 0;
  const bool differs_by_line = has_edges && (map.shifted | map.half_spectrum) != 0;
  if (!differs_by_line && !runs_.empty() && runs_.front().begin == begin && runs_.back().end == end) return;
  const bool is_plain = map.encoding == kernels::Encoding::plain && (map.wraps | map.hop | map.listed) == 0;
  runs_ = {{begin, end, is_plain ? Treatment::plain : Treatment::by_maps}};
  if (!is_plain || !has_edges) return;

  Line low = lines[0];
  Line high = low;
  for (const Line& line : lines) {
    low = {.position = std::min(low.position, line.position), .twiddle = std::min(low.twiddle, line.twiddle)};
    high = {.position = std::max(high.position, line.position), .twiddle = std::max(high.twiddle, line.twiddle)};
  }
  const auto zone_of = [&](const Line& line, int point) {
    const int at = maps.template position<Which>(line, point, 0);
    const Offset twice_mode = map.half_spectrum != 0 ? maps.template twice_mode<Which>(line, point, 0) : 1;
    const bool crosses = at >= map.band;
    const bool is_lone = maps.template is_split_nyquist<Which>(at) || (map.last_apart != 0 && at == map.length - 1) ||
                         (map.half_spectrum != 0 && (twice_mode == 0 || twice_mode == maps.arguments.real_length));
    const Treatment treatment = !maps.template in_window<Which>(line, point, 0) ? Treatment::absent
                                : is_lone                                       ? Treatment::by_maps
                                                                                : Treatment::plain;
    const int stored_at = maps.template position<Which>(maps.template across_gap<Which>(line, crosses), point, 0);
    return std::tuple(
        treatment, at < 0, crosses, at >= map.band + map.gap, at >= map.window, map.nyquist != 0 && at > map.nyquist,
        twice_mode > maps.arguments.real_length,
        has_pieces_along && treatment == Treatment::plain ? maps.template owner_of<Which>(stored_at) : 0U);
  };
  runs_.clear();
  for (int point = begin; point < end;) {
    const int first = point;
    const auto zone = zone_of(low, first);
    while (point < end && zone_of(high, point) == zone) ++point;
    runs_.push_back(point == first ? Run{first, ++point, Treatment::by_maps} : Run{first, point, std::get<0>(zone)});
  }
}

template <class T, Side Which>
void LaneMap<T, Which>::move(const ScalarMaps<T>& maps, const Simd<T>& simd, std::span<const Line> lines,
                             const LaneTile<T>& tile) {
  find_runs(maps, lines, tile.first_point, tile.end_point);
  // Unused lanes are cleared, or they would be transformed again and again until they overflow.
  if (const int spare = static_cast<int>(lines.size()) % tile.width; Which == kIn && spare != 0) {
    const int last = static_cast<int>(lines.size()) - spare;
    std::fill(tile.at(last, tile.first_point), tile.at(last, tile.end_point), 0);
  }
  for (const Run& run : runs_) {
    const Mover mover(maps, simd, lines, tile, run);
    if (run.treatment == Treatment::plain) {
      mover.plain(starts_);
    } else if (run.treatment == Treatment::by_maps) {
      mover.by_maps();
    } else if (Which == kIn) {
      mover.clear();
    }
  }
}

template class LaneMap<float, kIn>;
template class LaneMap<float, kernels::kOut>;
template class LaneMap<double, kIn>;
template class LaneMap<double, kernels::kOut>;

}  // namespace fleetfft
