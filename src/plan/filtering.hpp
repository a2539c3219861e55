// Convolution by overlap-save, as problems and sweeps for the one planner.
#pragma once

#include "plan/sweeps.hpp"

namespace fleetfft {

// Its "spectrum" is the result. Refuses, by name, whatever is wrong with the request.
Problem make_convolution(const Shape& shape, Index taps, Domain domain, Precision precision,
                         const ConvolutionOptions& options, const DeviceLimits& limits, int ranks);

// For one rank alone: the transform of the filters for the signals in `box`.
Problem make_filter_transform(const Problem& convolution, const Box& box);

// `filters` is that problem's field.
Layout filter_layout(const Problem& convolution, const Box& box, LocalArray filters);

std::vector<Sweep> filtering_sweeps(const Problem& problem, const Leg& leg, const Box& box);

}  // namespace fleetfft
