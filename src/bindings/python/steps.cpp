// The pointwise steps of operators, as fleetfft.steps has them.
#include "bindings/python/conversions.hpp"

namespace fleetfft::bindings {
namespace {

using namespace nb::literals;
using Values = std::vector<std::complex<double>>;

// The library copies, calls and drops the result without the GIL.
auto callable_from(nb::callable function, int inputs, int outputs) {
  const std::shared_ptr<nb::callable> shared(new nb::callable(std::move(function)), [](const nb::callable* dropped) {
    const nb::gil_scoped_acquire gil;
    delete dropped;
  });
  return [=](const Site& at, const std::complex<double>* in, std::complex<double>* out) {
    const nb::gil_scoped_acquire gil;
    Values results;
    if (!nb::try_cast((*shared)(Site(at), Values(in, in + inputs)), results) || std::ssize(results) != outputs)
      throw nb::type_error(fmt::format("the step's function must return a sequence of {} numbers", outputs).c_str());
    std::ranges::copy(results, out);
  };
}

Pointwise code_step(const std::string& source, std::optional<nb::callable> function, int inputs, int outputs,
                    const BoxLengths& box, const std::string& on) {
  Code code{source};
  if (function) code.callable = callable_from(std::move(*function), inputs, outputs);
  return user_code(code, inputs, outputs, box, named<Basis>(on, "on"));
}

Pointwise stored_step(const std::string& on, bool conjugates, bool real_factors, std::vector<int> even_axes) {
  Pointwise step = stored(named<Basis>(on, "on"));
  step.conjugates = conjugates;
  step.real_factors = real_factors;
  step.even_axes = std::move(even_axes);
  return step;
}

Pointwise bilinear_step(const std::vector<std::tuple<int, int, int, double>>& given) {
  std::vector<Term> terms;
  terms.reserve(given.size());
  for (const auto& [output, left, right, weight] : given) terms.push_back({output, left, right, weight});
  return bilinear(terms);
}

}  // namespace

void bind_steps(nb::module_& module) {
  nb::class_<Pointwise>(module, "Step");  // NOLINT(bugprone-unused-raii)
  nb::class_<Site>(module, "Site")
      .def_prop_ro("index", [](const Site& at) { return std::to_array(at.index); })
      .def_prop_ro("n", [](const Site& at) { return std::to_array(at.n); })
      .def_prop_ro("k", [](const Site& at) { return std::to_array(at.k); })
      .def_ro("field", &Site::field)
      .def_prop_ro("parameters", [](const Site& at) { return std::to_array(at.parameters); });

  const auto box = "box"_a = nb::tuple();
  const auto stencil = "stencil"_a = "spectral";
  const auto components = "components"_a = nb::tuple();
  const auto on = "on"_a = "spectrum";

  module.def("derivative", derivative, "orders"_a, box);
  for (const auto& [name, make] : {std::pair("laplacian", &laplacian), {"inverse_laplacian", &inverse_laplacian}})
    module.def(
        name,
        [make = make](const BoxLengths& lengths, const std::string& kind) {
          return make(lengths, named<Stencil>(kind, "stencil"));
        },
        box, stencil);
  for (const auto& [name, make] : {std::pair("helmholtz", &helmholtz), {"inverse_helmholtz", &inverse_helmholtz}})
    module.def(
        name,
        [make = make](double shift, const BoxLengths& lengths, const std::string& kind) {
          return make(shift, lengths, named<Stencil>(kind, "stencil"));
        },
        "shift"_a, box, stencil);
  module.def(
      "filter",
      [](const std::string& kind, double width, const BoxLengths& lengths) {
        return filter(named<Filter>(kind, "kind"), width, lengths);
      },
      "kind"_a, "width"_a, box);
  module.def(
      "separable",
      [](const std::vector<Values>& vectors, const std::string& basis) {
        return separable(vectors, named<Basis>(basis, "on"));
      },
      "vectors"_a, on);
  module.def("stored", stored_step, on, "conjugates"_a = false, "real_factors"_a = false, "even_axes"_a = nb::tuple());
  for (const auto& [name, make] : {std::pair("gradient", &gradient),
                                   {"divergence", &divergence},
                                   {"curl", &curl},
                                   {"with_curl", &with_curl},
                                   {"projection", &projection}})
    module.def(name, make, box, components);
  module.def("rotational_term", rotational_term, box, components);
  module.def("bilinear", bilinear_step, "terms"_a);
  module.def("cross_product", cross_product);
  module.def("outer_product", outer_product, "fields"_a);
  module.def("square", square);
  module.def("user_code", code_step, "source"_a = "", "function"_a = nb::none(), "inputs"_a = 1, "outputs"_a = 1, box,
             on);
}

}  // namespace fleetfft::bindings
