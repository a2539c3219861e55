#include "hann_window.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "geometry/box.hpp"

namespace fleetfft {
namespace {

// The periodic form, which is SciPy's for spectra.
std::vector<double> hann_weights(Index length) {
  std::vector<double> weights(length, 1);
  for (Index index = 0; length > 1 && index < length; ++index)
    weights[index] -= std::cos(2 * std::numbers::pi * static_cast<double>(index) / static_cast<double>(length));
  const double squares = std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
  for (double& weight : weights) weight *= std::sqrt(static_cast<double>(length) / squares);
  return weights;
}

struct Window {
  io::Element element;
  std::array<std::vector<double>, kMaxAxes> weights;
  Strides mean_strides;  // 0 on the window's axes
  std::vector<double> means;

  // Calls visit(scalar, its index in `means`, its weight) for all of a dense piece.
  template <class Visit>
  void for_each_scalar(const Box& piece, void* dense, Visit visit) const {
    io::with_scalar_type(element.precision, dense, [&](auto* next) {
      for (Index i = piece[0].begin; i < piece[0].end; ++i)
        for (Index j = piece[1].begin; j < piece[1].end; ++j)
          for (Index k = piece[2].begin; k < piece[2].end; ++k)
            for (Index l = piece[3].begin; l < piece[3].end; ++l) {
              const Index mean = i * mean_strides[0] + j * mean_strides[1] + k * mean_strides[2] + l * mean_strides[3];
              const double weight = weights[0][i] * weights[1][j] * weights[2][k] * weights[3][l];
              for (std::size_t part = 0; part < element.parts(); ++part)
                visit(*next++, mean * element.parts() + part, weight);
            }
    });
  }
};

void find_means(const Communicator& world, const io::FieldReader& field, Index points_a_mean, Window& window) {
  world.agree([&] {
    const io::Pieces pieces(io::share_of(field.shape(), world.rank(), world.size()), window.element.bytes());
    io::Lookahead read(pieces, window.element.bytes(),
                       [&](const Box& piece, void* dense) { field.read(piece, window.element, dense); });
    for (Index index = 0; index < pieces.count(); ++index)
      window.for_each_scalar(pieces[index], read.next(),
                             [&](double value, std::size_t mean, double /*weight*/) { window.means[mean] += value; });
  });
  world.sum_all(window.means);
  for (double& mean : window.means) mean /= static_cast<double>(points_a_mean);
}

}  // namespace

io::PieceSource hann_window(const Communicator& world, const io::FieldReader& field, const std::vector<int>& axes,
                            io::Element element) {
  const Box whole = io::share_of(field.shape(), 0, 1);
  Window window{element, {}, {}, {}};
  Index means = 1;
  for (int axis = kMaxAxes - 1; axis >= 0; --axis) {
    const bool is_windowed = std::count(axes.begin(), axes.end(), axis) != 0;
    const Index length = whole[axis].size();
    window.weights[axis] = is_windowed ? hann_weights(length) : std::vector<double>(length, 1);
    window.mean_strides[axis] = is_windowed ? 0 : std::exchange(means, means * length);
  }
  window.means.resize(means * element.parts());
  find_means(world, field, whole.points() / means, window);
  return [window = std::move(window)](const Box& piece, void* dense) {
    window.for_each_scalar(piece, dense, [&]<class Scalar>(Scalar& value, std::size_t mean, double weight) {
      value = static_cast<Scalar>((value - window.means[mean]) * weight);
    });
  };
}

}  // namespace fleetfft
