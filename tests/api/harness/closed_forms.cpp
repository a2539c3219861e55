#include "tests/api/harness/closed_forms.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <future>
#include <numbers>
#include <thread>

#include "fleetfft/half.hpp"
#include "support/names.hpp"
#include "tests/support/reference.hpp"

#ifdef FLEETFFT_CUDA
#include <cuda_runtime_api.h>
#endif

namespace fleetfft::test {
namespace {

using Complex = std::complex<double>;

constexpr Index kTilePoints = Index{1} << 19;
constexpr Index kTabulatedPoints = 8192;
constexpr unsigned kMostThreads = 16;

// A rank's points of a Product, in the order in which they are stored.
class LocalProduct {
 public:
  LocalProduct(const Product& product, const Layout& layout) : product_(product), layout_(layout) {
    for (int axis = 0; axis < layout.axes; ++axis)
      for (Index local = 0; local < std::min(layout.box[axis].size(), kTabulatedPoints); ++local)
        tables_[axis].push_back(product(axis, layout.box[axis].begin + local));
  }

  Index size() const { return layout_.fields * layout_.box.points(); }

  // Calls visit(count of points before it, value) for `count` points from `first`.
  template <class Visit>
  void walk(Index first, Index count, const Visit& visit) const {
    const int last = layout_.axes - 1;
    const Index row_points = layout_.box[last].size();
    for (Index done = 0; done < count;) {
      Complex of_row = 1;
      Index row = (first + done) / row_points;
      for (int axis = last - 1; axis >= 0; row /= layout_.box[axis--].size())
        of_row *= factor(axis, row % layout_.box[axis].size());
      for (Index local = (first + done) % row_points; local < row_points && done < count; ++local)
        visit(done++, of_row * factor(last, local));
    }
  }

 private:
  Complex factor(int axis, Index local) const {
    return local < kTabulatedPoints ? tables_[axis][local] : product_(axis, layout_.box[axis].begin + local);
  }

  const Product& product_;
  Layout layout_;
  std::vector<Complex> tables_[kMaxAxes];
};

// Copies to and from a GPU are several times faster while this lives.
std::shared_ptr<void> pin([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes,
                          [[maybe_unused]] int device) {
#ifdef FLEETFFT_CUDA
  if (device >= 0 && cudaSetDevice(device) == cudaSuccess && cudaHostRegister(memory, bytes, 0) == cudaSuccess)
    return {memory, cudaHostUnregister};
#endif
  return nullptr;
}

// Shares the tiles of an array among threads, and sums work(room for the tile's scalars, first point, count).
template <class Real, class Work>
Complex sum_over_tiles(Index points, int device, const Work& work) {
  const Index threads = std::clamp(std::thread::hardware_concurrency(), 1U, kMostThreads);
  std::vector<std::future<Complex>> sums;
  for (Index start = 0; start < std::min(points, threads * kTilePoints); start += kTilePoints) {
    sums.push_back(std::async(std::launch::async, [&, start] {
      std::vector<Real> tile(2 * kTilePoints);
      const std::shared_ptr<void> pinned = pin(tile.data(), tile.size() * sizeof(Real), device);
      Complex sum = 0;
      for (Index first = start; first < points; first += threads * kTilePoints)
        sum += work(tile.data(), first, std::min(kTilePoints, points - first));
      return sum;
    }));
  }
  Complex total = 0;
  for (std::future<Complex>& sum : sums) total += sum.get();
  return total;
}

template <class Real>
void upload(Buffer& buffer, int device, const LocalProduct& values) {
  sum_over_tiles<Real>(values.size(), device, [&](Real* tile, Index first, Index count) {
    values.walk(first, count, [&](Index point, Complex value) {
      tile[2 * point] = static_cast<Real>(static_cast<float>(value.real()));
      tile[2 * point + 1] = static_cast<Real>(static_cast<float>(value.imag()));
    });
    buffer.upload(tile, 2 * sizeof(Real) * count, 2 * sizeof(Real) * first);
    return 0.0;
  });
}

// The sums of squares of the errors and of the expected values, as the real and the imaginary part.
template <class Real>
Complex compare(const Buffer& buffer, int device, const LocalProduct& expected) {
  return sum_over_tiles<Real>(expected.size(), device, [&](Real* tile, Index first, Index count) {
    buffer.download(tile, 2 * sizeof(Real) * count, 2 * sizeof(Real) * first);
    Complex squares = 0;
    expected.walk(first, count, [&](Index point, Complex value) {
      squares += Complex(std::norm(Complex(tile[2 * point], tile[2 * point + 1]) - value), std::norm(value));
    });
    return squares;
  });
}

// exp(i pi numerator / length)
Complex half_turns(Index numerator, Index length) {
  return std::polar(1.0,
                    std::numbers::pi * static_cast<double>(numerator % (2 * length)) / static_cast<double>(length));
}

}  // namespace

double expect_product(MPI_Comm communicator, Plan& plan, const Spec& spec, Direction direction, const Product& input,
                      const Product& expected) {
  SCOPED_TRACE(name_of(direction) + " of " + text_of(spec) + "; " + plan.summary());
  const bool forward = direction == Direction::forward;
  const bool half = spec.precision == Precision::f16;
  const Description& mine = plan.description();
  Buffer source = forward ? plan.make_field() : plan.make_spectrum();
  const Buffer other = plan.make_buffer(spec.options.in_place ? 0 : (forward ? mine.spectrum_bytes : mine.field_bytes));
  const Buffer& target = spec.options.in_place ? source : other;

  (half ? upload<Half> : upload<float>)(source, plan.device(), {input, forward ? mine.field : mine.spectrum});
  (plan.*(forward ? &Plan::forward : &Plan::inverse))(source.data(), target.data(), nullptr);
  plan.synchronize();
  Complex squares =
      (half ? compare<Half> : compare<float>)(target, plan.device(), {expected, forward ? mine.spectrum : mine.field});
  MPI_Allreduce(MPI_IN_PLACE, &squares, 2, MPI_DOUBLE, MPI_SUM, communicator);
  EXPECT_LE(std::sqrt(squares.real() / squares.imag()), tolerance(spec.precision, spec.shape, spec.options));
  return std::sqrt(squares.real());
}

Description expect_chirps_match(MPI_Comm communicator, const Spec& spec) {
  // The frequency at which a chirp starts. It is not 0, so that a reversed axis shows.
  const auto start = [&](int axis) { return spec.shape[axis] / 7 + 1; };
  const Product field = [&](int axis, Index j) { return half_turns(j * (j + 2 * start(axis)), spec.shape[axis]); };
  const Product spectrum = [&](int axis, Index k) {
    const std::vector<int>& axes = spec.options.axes;
    if (!axes.empty() && std::count(axes.begin(), axes.end(), axis) == 0) return field(axis, k);
    const Index length = spec.shape[axis];
    const double part = std::sqrt(static_cast<double>(length) / 2);
    return Complex(part, part) * half_turns(-(k - start(axis)) * (k - start(axis)), length);
  };
  Plan plan = make_plan(communicator, spec);
  if (spec.options.directions != Directions::inverse)
    expect_product(communicator, plan, spec, Direction::forward, field, spectrum);
  if (spec.options.directions != Directions::forward)
    expect_product(communicator, plan, spec, Direction::inverse, spectrum, field);
  return plan.description();
}

}  // namespace fleetfft::test
