// The library's two kinds of convolution, along one axis and along several, behind one call.
#pragma once

#include <functional>

#include "cli/jobs/convolution_conditioning.hpp"
#include "fleetfft/operator.hpp"

namespace fleetfft {

struct Convolver {
  // The layout and size that the plan gives to the field, the kernel or the result.
  struct Array {
    Layout layout;
    std::size_t bytes = 0;
  };

  Array field;
  Array kernel;
  Array result;
  std::size_t bytes = 0;  // of those and the workspace
  std::string summary;
  std::function<void(const void* field, const void* kernel, void* result)> apply;  // collective, and waits
  std::function<void()> close;
};

// Collective. `ranks` must outlive the result.
Convolver make_convolver(const Communicator& ranks, const ConvolutionShapes& shapes, ElementType element,
                         const Options& options);

}  // namespace fleetfft
