#pragma once

#include <cuda_runtime_api.h>

struct CUctx_st;

namespace fleetfft {

void check_cuda(cudaError_t status, const char* call);

// The calling thread's context; null until it has chosen or used a GPU.
CUctx_st* current_context();

// Makes a context current for a scope, and leaves the thread as it found it.
class ContextScope {
 public:
  explicit ContextScope(CUctx_st* context);
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope();

 private:
  bool pushed_ = false;
};

}  // namespace fleetfft
