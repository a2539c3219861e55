#include "tilings/jobs.hpp"

#include <map>
#include <numeric>

#include "cli/options/common_options.hpp"
#include "fleetfft/fleetfft.hpp"
#include "plan/front_end/operator.hpp"
#include "plan/front_end/transform.hpp"
#include "support/fail.hpp"

namespace fleetfft::tilings {
namespace {

constexpr Ends kBetweenSpectra{Basis::spectrum, Basis::spectrum};

FrontEndMaker operator_of(const OperatorRequest& steps) {
  return [steps](const Request& request) { return std::make_unique<OperatorFrontEnd>(request, steps); };
}

FrontEndMaker in_place(Request& request) {
  request.options.in_place = true;
  return make_transform;
}

// The first axis counts the batch.
FrontEndMaker batch(Request& request) {
  request.options.axes.resize(request.shape.size() - 1);
  std::iota(request.options.axes.begin(), request.options.axes.end(), 1);
  return make_transform;
}

FrontEndMaker cosines(Request& request) {
  request.options.kinds.assign(request.shape.size(), Kind::dct2);
  return make_transform;
}

FrontEndMaker advection(Request& request) {
  request.options.fields = 3;
  request.options.cutoffs = two_thirds_cutoffs(request.shape);
  return operator_of({advection_term(), kBetweenSpectra});
}

// As PlaneWaves::add_potential(), but on the cube around the sphere.
FrontEndMaker potential(Request& request) {
  request.options.fields = PlaneWaveOptions{}.batch;
  for (const Index length : request.shape) request.options.cutoffs.push_back(length / 4);
  Pointwise step = stored(Basis::field);
  step.real_factors = true;
  return operator_of({{step}, kBetweenSpectra});
}

FrontEndMaker shells(Request& request) {
  OperatorRequest summation{{}, {Basis::field, Basis::spectrum}};
  summation.shells = ShellOptions{.edges = rounded_shell_edges(request.shape, {}, 1)};
  return operator_of(summation);
}

FrontEndMaker split_step(Request& /*request*/) {
  const Code phase = FLEETFFT_CODE(out[0] = in[0] * exp(Complex(0, norm(in[0]) + at.k[0] * at.k[0])););
  return operator_of({{user_code(phase, 1, 1, {}, Basis::field), user_code(phase)}});
}

}  // namespace

Job job_named(const std::string& name) {
  static const std::map<std::string, FrontEndMaker (*)(Request&)> kinds_of_work{
      {"transform", [](Request&) { return FrontEndMaker(make_transform); }},
      {"in-place", in_place},
      {"batch", batch},
      {"cosines", cosines},
      {"poisson", [](Request&) { return operator_of({{inverse_laplacian()}}); }},
      {"multiplier", [](Request&) { return operator_of({{stored()}}); }},
      {"gradient",
       [](Request&) {
         return operator_of({{inverse_laplacian(), gradient()}});
       }},
      {"advection", advection},
      {"potential", potential},
      {"shells", shells},
      {"split-step", split_step}};
  const std::vector<std::string> words = split_list(name, "/");
  if (words.size() != 4 || !kinds_of_work.contains(words[0]) || !names<Domain>().contains(words[2]) ||
      !names<Precision>().contains(words[3]))
    refuse("'{}' is no job; give one such as poisson/320x448x640/real/f32", name);
  Request request{parse_shape(words[1]), names<Domain>().at(words[2]), names<Precision>().at(words[3])};
  FrontEndMaker make = kinds_of_work.at(words[0])(request);
  return {request, std::move(make)};
}

}  // namespace fleetfft::tilings
