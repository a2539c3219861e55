#include "support/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "fleetfft/solvers.hpp"

namespace fleetfft {

template <>
const std::map<std::string, Domain>& names() {
  static const std::map<std::string, Domain> all{{"complex", Domain::complex}, {"real", Domain::real}};
  return all;
}

template <>
const std::map<std::string, Precision>& names() {
  static const std::map<std::string, Precision> all{
      {"f16", Precision::f16}, {"f32", Precision::f32}, {"f64", Precision::f64}};
  return all;
}

template <>
const std::map<std::string, Direction>& names() {
  static const std::map<std::string, Direction> all{{"forward", Direction::forward}, {"inverse", Direction::inverse}};
  return all;
}

template <>
const std::map<std::string, Norm>& names() {
  static const std::map<std::string, Norm> all{
      {"backward", Norm::backward}, {"forward", Norm::forward}, {"ortho", Norm::ortho}, {"none", Norm::none}};
  return all;
}

template <>
const std::map<std::string, Backend>& names() {
  static const std::map<std::string, Backend> all{
      {"auto", Backend::automatic}, {"cuda", Backend::cuda}, {"host", Backend::host}};
  return all;
}

template <>
const std::map<std::string, Decomposition>& names() {
  static const std::map<std::string, Decomposition> all{
      {"auto", Decomposition::automatic}, {"slab", Decomposition::slab}, {"pencil", Decomposition::pencil}};
  return all;
}

template <>
const std::map<std::string, Transport>& names() {
  static const std::map<std::string, Transport> all{
      {"auto", Transport::automatic}, {"nccl", Transport::nccl}, {"mpi", Transport::mpi}, {"peer", Transport::peer}};
  return all;
}

template <>
const std::map<std::string, Kind>& names() {
  static const std::map<std::string, Kind> all{
      {"dft", Kind::dft},   {"dct1", Kind::dct1}, {"dct2", Kind::dct2}, {"dct3", Kind::dct3}, {"dct4", Kind::dct4},
      {"dst1", Kind::dst1}, {"dst2", Kind::dst2}, {"dst3", Kind::dst3}, {"dst4", Kind::dst4}, {"none", Kind::none}};
  return all;
}

template <>
const std::map<std::string, ConvolutionMode>& names() {
  static const std::map<std::string, ConvolutionMode> all{{"full", ConvolutionMode::full},
                                                          {"same", ConvolutionMode::same},
                                                          {"valid", ConvolutionMode::valid},
                                                          {"circular", ConvolutionMode::circular}};
  return all;
}

template <>
const std::map<std::string, Engine>& names() {
  static const std::map<std::string, Engine> all{{"fleetfft", Engine::fleetfft}, {"cufft", Engine::cufft}};
  return all;
}

template <>
const std::map<std::string, Directions>& names() {
  static const std::map<std::string, Directions> all{
      {"both", Directions::both}, {"forward", Directions::forward}, {"inverse", Directions::inverse}};
  return all;
}

template <>
const std::map<std::string, SpectrumBoxes>& names() {
  static const std::map<std::string, SpectrumBoxes> all{{"transposed", SpectrumBoxes::transposed},
                                                        {"natural", SpectrumBoxes::natural}};
  return all;
}

template <>
const std::map<std::string, Basis>& names() {
  static const std::map<std::string, Basis> all{{"field", Basis::field}, {"spectrum", Basis::spectrum}};
  return all;
}

template <>
const std::map<std::string, Stencil>& names() {
  static const std::map<std::string, Stencil> all{{"spectral", Stencil::spectral}, {"fd2", Stencil::fd2}};
  return all;
}

template <>
const std::map<std::string, Filter>& names() {
  static const std::map<std::string, Filter> all{
      {"sharp", Filter::sharp}, {"gaussian", Filter::gaussian}, {"box", Filter::box}};
  return all;
}

template <>
const std::map<std::string, Boundary>& names() {
  static const std::map<std::string, Boundary> all{{"periodic", Boundary::periodic},
                                                   {"neumann", Boundary::neumann},
                                                   {"dirichlet", Boundary::dirichlet},
                                                   {"neumann_dirichlet", Boundary::neumann_dirichlet},
                                                   {"dirichlet_neumann", Boundary::dirichlet_neumann},
                                                   {"free", Boundary::free}};
  return all;
}

std::string name_of(const Shape& shape) { return fmt::format("{}", fmt::join(shape, "x")); }

std::string name_of(Grid grid) { return fmt::format("{}x{}", grid.rows, grid.columns); }

std::string name_of_bytes(double bytes) {
  constexpr std::array kUnits{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.4g} {}", bytes, kUnits[unit]);
}

}  // namespace fleetfft
