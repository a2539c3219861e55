// Operands from CUDA's other allocators, none of which can be shared between processes as cudaMalloc's can.
#include "cuda/runtime.hpp"
#include "tests/api/exchange/shapes.hpp"
#include "tests/api/harness/streams.hpp"

namespace fleetfft::test {
namespace {

using Memory = std::shared_ptr<void>;

constexpr std::size_t kBytes = std::size_t{2} << 20;  // the granularity of virtual memory

Memory pooled() {
  void* memory = nullptr;
  check_cuda(cudaMallocAsync(&memory, kBytes, nullptr), "cudaMallocAsync");
  check_cuda(cudaStreamSynchronize(nullptr), "cudaStreamSynchronize");
  return {memory, cudaFree};
}

Memory pinned() {
  void* memory = nullptr;
  check_cuda(cudaMallocHost(&memory, kBytes), "cudaMallocHost");
  return {memory, cudaFreeHost};
}

// The tests, like the library, do not link the driver.
template <class Function, class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  void* function = nullptr;
  check_cuda(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault, nullptr), name);
  ASSERT_NE(function, nullptr) << name;
  EXPECT_EQ(reinterpret_cast<Function*>(function)(arguments...), CUDA_SUCCESS) << name;
}
#define CALL_DRIVER(function, ...) call_driver<decltype(function)>(#function, __VA_ARGS__)

Memory virtually_mapped(int device) {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = device;
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle handle = 0;
  CUdeviceptr address = 0;
  CALL_DRIVER(cuMemCreate, &handle, kBytes, &properties, 0);
  CALL_DRIVER(cuMemAddressReserve, &address, kBytes, 0, 0, 0);
  CALL_DRIVER(cuMemMap, address, kBytes, 0, handle, 0);
  CALL_DRIVER(cuMemRelease, handle);
  CALL_DRIVER(cuMemSetAccess, address, kBytes, &access, 1);
  return {reinterpret_cast<void*>(address), [address](void* /*memory*/) {  // NOLINT(performance-no-int-to-ptr)
            CALL_DRIVER(cuMemUnmap, address, kBytes);
            CALL_DRIVER(cuMemAddressFree, address, kBytes);
          }};
}

using Streams = ApiTest;

TEST_P(Streams, PoolAndVirtualMemoryServeAndHostMemoryIsRefused) {
  if (!on_gpu()) GTEST_SKIP() << "for the GPU";
  on_ranks(4, [&](MPI_Comm group) {
    const Spec spec = targeted(small_complex({.grid = {2, 2}}));
    const Example example = random_example(spec);
    Plan plan = make_plan(group, spec);
    const auto stream = make_stream(plan);
    const Description& mine = plan.description();
    const Bytes input = scatter(example.field, {mine.field, mine.field_bytes, spec.domain, spec.precision});
    Bytes output(mine.spectrum_bytes);

    expect_refused("GPU", [&] { plan.forward(input.data(), plan.make_spectrum().data()); });
    expect_refused("GPU", [&] { plan.forward(plan.make_field().data(), pinned().get()); });
    for (const Memory& memory : {pooled(), virtually_mapped(plan.device())}) {
      void* spectrum = static_cast<char*>(memory.get()) + kBytes / 2;
      copy_on(stream.get(), memory.get(), input.data(), input.size());
      plan.forward(memory.get(), spectrum, stream.get());
      plan.synchronize(stream.get());
      check_cuda(cudaMemcpy(output.data(), spectrum, output.size(), cudaMemcpyDefault), "cudaMemcpy");
      const Field actual = gather(output, {mine.spectrum, mine.spectrum_bytes, spec.domain, spec.precision}, group);
      EXPECT_LE(relative_error(actual, example.forward_of_field), tolerance(spec.precision));
    }
  });
}

}  // namespace
}  // namespace fleetfft::test
