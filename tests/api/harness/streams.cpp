#include "tests/api/harness/streams.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <thread>

#ifdef FLEETFFT_CUDA
#include "cuda/runtime.hpp"
#endif

namespace fleetfft::test {

std::shared_ptr<CUstream_st> make_stream([[maybe_unused]] const Plan& plan) {
#ifdef FLEETFFT_CUDA
  if (plan.backend() == Backend::cuda) {
    cudaStream_t stream = nullptr;
    check_cuda(cudaSetDevice(plan.device()), "cudaSetDevice");
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
    return {stream, cudaStreamDestroy};
  }
#endif
  return nullptr;
}

void copy_on([[maybe_unused]] Stream stream, void* target, const void* source, std::size_t bytes) {
  if (bytes == 0) return;
#ifdef FLEETFFT_CUDA
  if (stream != nullptr)
    return check_cuda(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream), "cudaMemcpyAsync");
#endif
  std::memcpy(target, source, bytes);
}

void pause_on([[maybe_unused]] Stream stream, std::chrono::microseconds time) {
#ifdef FLEETFFT_CUDA
  // A host that runs ahead of its GPU could sleep without holding up anything, so the stream itself waits.
  if (stream != nullptr) {
    const auto sleep = [](void* given) {
      const std::unique_ptr<std::chrono::microseconds> owned(static_cast<std::chrono::microseconds*>(given));
      std::this_thread::sleep_for(*owned);
    };
    return check_cuda(cudaLaunchHostFunc(stream, sleep, new std::chrono::microseconds(time)), "cudaLaunchHostFunc");
  }
#endif
  std::this_thread::sleep_for(time);
}

std::function<void()> capture([[maybe_unused]] Stream stream, [[maybe_unused]] const std::function<void()>& enqueue) {
#ifdef FLEETFFT_CUDA
  cudaGraph_t graph = nullptr;
  check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "cudaStreamBeginCapture");
  EXPECT_NO_THROW(enqueue());  // the capture must end in any case
  check_cuda(cudaStreamEndCapture(stream, &graph), "cudaStreamEndCapture");
  const std::shared_ptr<CUgraph_st> captured(graph, cudaGraphDestroy);
  cudaGraphExec_t instance = nullptr;
  check_cuda(cudaGraphInstantiate(&instance, graph, 0), "cudaGraphInstantiate");
  return [stream, owned = std::shared_ptr<CUgraphExec_st>(instance, cudaGraphExecDestroy)] {
    check_cuda(cudaGraphLaunch(owned.get(), stream), "cudaGraphLaunch");
  };
#else
  throw Error(Status::unavailable, "graphs need CUDA");
#endif
}

}  // namespace fleetfft::test
