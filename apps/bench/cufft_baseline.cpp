#include "bench/cufft_baseline.hpp"

#include <cuda_runtime_api.h>
#include <cufftXt.h>

#include <algorithm>

#include "bench/device_kernels.hpp"
#include "cuda/runtime.hpp"
#include "support/fail.hpp"

namespace fleetfft::bench {
namespace {

void check_cufft(cufftResult status, const char* call) {
  if (status != CUFFT_SUCCESS) fail(Status::failure, "{} failed with cuFFT status {}", call, static_cast<int>(status));
}

bool fits_on_gpu(double bytes) {
  constexpr double kSpareBytes = 256 << 20;  // for cuFFT's code and tables
  std::size_t available = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&available, &total), "cudaMemGetInfo");
  return bytes + kSpareBytes <= static_cast<double>(available);
}

// The whole field as cuFFT's basic layout has it: dense, but for the padded rows of an in-place real transform.
Layout whole_field(const Case& which) {
  Layout layout;
  layout.axes = static_cast<int>(which.shape.size());
  layout.fields = which.batch;
  Index stride = 1;
  for (int axis = layout.axes - 1; axis >= 0; --axis) {
    const Index length = which.shape[axis];
    const bool padded = axis == layout.axes - 1 && which.in_place && which.domain == Domain::real;
    layout.shape[axis] = length;
    layout.box[axis] = {0, length};
    layout.strides[axis] = stride;
    stride *= padded ? 2 * (length / 2 + 1) : length;
  }
  layout.field_stride = stride;
  return layout;
}

class CufftPlan {
 public:
  CufftPlan(const Case& which, Direction direction) : CufftPlan() {
    const bool single = which.precision == Precision::f32;
    const cudaDataType mode = single ? CUDA_C_32F : CUDA_C_64F;
    const cudaDataType real = single ? CUDA_R_32F : CUDA_R_64F;
    const cudaDataType point = which.domain == Domain::real ? real : mode;
    const bool forward = direction == Direction::forward;
    sign_ = forward ? CUFFT_FORWARD : CUFFT_INVERSE;
    std::vector<long long> lengths(which.shape.begin(), which.shape.end());
    // The two directions share one work area.
    check_cufft(cufftSetAutoAllocation(handle_, 0), "cufftSetAutoAllocation");
    check_cufft(cufftXtMakePlanMany(handle_, static_cast<int>(lengths.size()), lengths.data(), nullptr, 1, 1,
                                    forward ? point : mode, nullptr, 1, 1, forward ? mode : point, which.batch,
                                    &work_bytes_, mode),
                "cufftXtMakePlanMany");
  }
  CufftPlan(const CufftPlan&) = delete;
  CufftPlan& operator=(const CufftPlan&) = delete;
  ~CufftPlan() { cufftDestroy(handle_); }

  std::size_t work_bytes() const { return work_bytes_; }
  void set_work_area(void* work) const { check_cufft(cufftSetWorkArea(handle_, work), "cufftSetWorkArea"); }
  void run(void* input, void* output) const { check_cufft(cufftXtExec(handle_, input, output, sign_), "cufftXtExec"); }

 private:
  // Once this has run, the destructor frees the handle even if planning throws.
  CufftPlan() { check_cufft(cufftCreate(&handle_), "cufftCreate"); }

  cufftHandle handle_ = 0;
  int sign_ = 0;
  std::size_t work_bytes_ = 0;
};

class CufftBaseline final : public Baseline {
 public:
  CufftBaseline(const Case& which, Rig& rig)
      : case_(which), rig_(rig), forward_(which, Direction::forward), inverse_(which, Direction::inverse) {}

  static double data_bytes(const Case& which) {
    return which.spectrum_bytes() + (which.in_place ? 0 : which.field_bytes());
  }
  std::size_t work_bytes() const { return std::max({forward_.work_bytes(), inverse_.work_bytes(), std::size_t{1}}); }

  void allocate(const Plan& plan) {
    spectrum_ = plan.make_buffer(static_cast<std::size_t>(case_.spectrum_bytes()));
    if (!case_.in_place) separate_field_ = plan.make_buffer(static_cast<std::size_t>(case_.field_bytes()));
    work_ = plan.make_buffer(work_bytes());
    sums_ = plan.make_buffer(sizeof(ErrorSums));
    forward_.set_work_area(work_.data());
    inverse_.set_work_area(work_.data());
  }

  void fill() override { rig_.fill(case_, field(), whole_field(case_)); }
  void forward() override { forward_.run(field(), spectrum_.data()); }
  void inverse() override { inverse_.run(spectrum_.data(), field()); }

  ErrorSums compare(const void* spectrum, const Layout& layout) override {
    ErrorSums sums;
    sums_.upload(&sums, sizeof sums);
    launch_compare(spectrum, layout, spectrum_.data(), case_.precision, static_cast<ErrorSums*>(sums_.data()));
    check_cuda(cudaGetLastError(), "comparing the spectra");
    check_cuda(cudaDeviceSynchronize(), "comparing the spectra");
    sums_.download(&sums, sizeof sums);
    return sums;
  }

 private:
  void* field() const { return case_.in_place ? spectrum_.data() : separate_field_.data(); }

  Case case_;
  Rig& rig_;
  Buffer spectrum_;
  Buffer separate_field_;
  Buffer work_;
  Buffer sums_;
  CufftPlan forward_;
  CufftPlan inverse_;
};

}  // namespace

std::unique_ptr<Baseline> make_cufft_baseline(const Case& which, const Plan& plan, Rig& rig) {
  constexpr std::size_t kMostAxes = 3;
  const double data_bytes = CufftBaseline::data_bytes(which);
  if (which.shape.size() > kMostAxes || !fits_on_gpu(data_bytes)) return nullptr;
  auto baseline = std::make_unique<CufftBaseline>(which, rig);
  if (!fits_on_gpu(data_bytes + static_cast<double>(baseline->work_bytes()))) return nullptr;
  baseline->allocate(plan);
  return baseline;
}

std::string cufft_version() {
  int version = 0;
  check_cufft(cufftGetVersion(&version), "cufftGetVersion");
  return fmt::format("{}.{}.{}", version / 1000, version % 1000 / 100, version % 100);
}

}  // namespace fleetfft::bench
