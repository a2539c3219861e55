#include "cuda/runtime.hpp"

#include <cuda.h>

#include "support/fail.hpp"

namespace fleetfft {
namespace {

// Looked up through the runtime, so that a program starts where there is no driver to link against.
template <class Function>
Function* driver_function(const char* name) {
  constexpr unsigned kInterfaceVersion = 12000;
  void* function = nullptr;
  check_cuda(cudaGetDriverEntryPointByVersion(name, &function, kInterfaceVersion, cudaEnableDefault, nullptr), name);
  return reinterpret_cast<Function*>(function);
}

struct ContextCalls {
  CUresult (*get)(CUcontext*) = driver_function<CUresult(CUcontext*)>("cuCtxGetCurrent");
  CUresult (*push)(CUcontext) = driver_function<CUresult(CUcontext)>("cuCtxPushCurrent");
  CUresult (*pop)(CUcontext*) = driver_function<CUresult(CUcontext*)>("cuCtxPopCurrent");
};

const ContextCalls& context_calls() {
  static const ContextCalls calls;
  return calls;
}

}  // namespace

void check_cuda(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the caller's next check would report it again
  fail(status == cudaErrorMemoryAllocation ? Status::out_of_memory : Status::failure, "{} failed: {}", call,
       cudaGetErrorString(status));
}

CUctx_st* current_context() {
  CUcontext context = nullptr;
  context_calls().get(&context);
  return context;
}

// A failed push shows in the next CUDA call.
ContextScope::ContextScope(CUctx_st* context)
    : pushed_(current_context() != context && context_calls().push(context) == CUDA_SUCCESS) {}

ContextScope::~ContextScope() {
  CUcontext popped = nullptr;
  if (pushed_) context_calls().pop(&popped);
}

}  // namespace fleetfft
