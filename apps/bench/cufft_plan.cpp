#include "bench/cufft_plan.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>

#include "cuda/runtime.hpp"
#include "support/fail.hpp"

namespace fleetfft::bench {
namespace {

void check_cufft(cufftResult status, const char* call) {
  if (status == CUFFT_SUCCESS) return;
  const bool is_past_a_limit =
      status == CUFFT_NOT_SUPPORTED || status == CUFFT_INVALID_SIZE || status == CUFFT_ALLOC_FAILED;
  fail(is_past_a_limit ? Status::unavailable : Status::failure, "{} failed with cuFFT status {}", call,
       static_cast<int>(status));
}

cudaDataType type_of(Domain domain, Precision precision) {
  const bool real = domain == Domain::real;
  if (precision == Precision::f16) return real ? CUDA_R_16F : CUDA_C_16F;
  if (precision == Precision::f32) return real ? CUDA_R_32F : CUDA_C_32F;
  return real ? CUDA_R_64F : CUDA_C_64F;
}

// Returns the bytes of work area that the plan needs.
std::size_t make_plan(cufftHandle handle, const CufftBatch& batch, cudaDataType input, cudaDataType output) {
  std::vector<long long> lengths(batch.lengths.begin(), batch.lengths.end());
  long long* extents = batch.interleaved ? lengths.data() : nullptr;  // null asks for the basic layout
  const long long stride = batch.interleaved ? batch.count : 1;
  std::size_t work_bytes = 0;
  check_cufft(cufftSetAutoAllocation(handle, 0), "cufftSetAutoAllocation");
  check_cufft(
      cufftXtMakePlanMany(handle, static_cast<int>(lengths.size()), lengths.data(), extents, stride, 1, input, extents,
                          stride, 1, output, batch.count, &work_bytes, type_of(Domain::complex, batch.precision)),
      "cufftXtMakePlanMany");
  return work_bytes;
}

}  // namespace

CufftPlans::Handle::Handle() { check_cufft(cufftCreate(&id), "cufftCreate"); }

CufftPlans::CufftPlans(const CufftBatch& batch) {
  const cudaDataType point = type_of(batch.domain, batch.precision);
  const cudaDataType mode = type_of(Domain::complex, batch.precision);
  work_bytes_ =
      std::max({work_bytes_, make_plan(forward_.id, batch, point, mode), make_plan(inverse_.id, batch, mode, point)});
}

bool CufftPlans::allocate_work_area(std::size_t data_bytes, const Allocate& allocate) {
  if (!fits_on_gpu(data_bytes + work_bytes_)) return false;
  work_ = allocate(work_bytes_);
  for (const cufftHandle handle : {forward_.id, inverse_.id})
    check_cufft(cufftSetWorkArea(handle, work_.data()), "cufftSetWorkArea");
  return true;
}

void CufftPlans::forward(const void* field, void* spectrum) const {
  check_cufft(cufftXtExec(forward_.id, const_cast<void*>(field), spectrum, CUFFT_FORWARD), "cufftXtExec");
}

void CufftPlans::inverse(void* spectrum, void* field) const {
  check_cufft(cufftXtExec(inverse_.id, spectrum, field, CUFFT_INVERSE), "cufftXtExec");
}

bool fits_on_gpu(std::size_t bytes) {
  constexpr std::size_t kSpareBytes = 256 << 20;  // for cuFFT's code and tables
  std::size_t available = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&available, &total), "cudaMemGetInfo");
  return bytes + kSpareBytes <= available;
}

std::string cufft_version() {
  int version = 0;
  check_cufft(cufftGetVersion(&version), "cufftGetVersion");
  return fmt::format("{}.{}.{}", version / 1000, version % 1000 / 100, version % 100);
}

}  // namespace fleetfft::bench
