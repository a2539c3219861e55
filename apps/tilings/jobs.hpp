// The jobs whose kernels are timed for the fit of the cost model.
#pragma once

#include <string>

#include "plan/front_end/front_end.hpp"

namespace fleetfft::tilings {

struct Job {
  Request request;
  FrontEndMaker make;
};

// A name is WORK/SHAPE/DOMAIN/PRECISION, as in poisson/320x448x640/real/f32. jobs.cpp lists the kinds of work.
Job job_named(const std::string& name);

}  // namespace fleetfft::tilings
