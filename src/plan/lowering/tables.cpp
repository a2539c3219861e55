#include "plan/lowering/tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <cstring>
#include <numeric>

#include "fleetfft/half.hpp"
#include "kernels/pass.cuh"
#include "kernels/prepost.cuh"
#include "kernels/tensor_stages.cuh"
#include "plan/algorithm/roots.hpp"
#include "plan/fusion/op_chain.hpp"
#include "plan/lowering/lowering.hpp"
#include "plan/lowering/tile_layout.hpp"
#include "plan/request/tridiagonal.hpp"

namespace fleetfft {
namespace {

using kernels::kIn;
using kernels::kOut;
using kernels::SweepRecipe;

template <class Value>
std::string bytes_of(const std::vector<Value>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)};
}

// The bytes of the table entry(0) to entry(count - 1), each rounded once to the kernel's precision.
template <class Entry>
std::string rounded(int real_bytes, Index count, Entry entry) {
  const std::size_t size = std::size_t{2} * real_bytes;
  std::string bytes(count * size, '\0');
  for (Index index = 0; index < count; ++index) {
    const Exact value = entry(index);
    const std::complex<float> single(value);
    const std::complex<double> twice(value);
    std::memcpy(&bytes[index * size], real_bytes == 4 ? static_cast<const void*>(&single) : &twice, size);
  }
  return bytes;
}

// The DFT matrices for tensor cores. Column 2q makes the real part of mode q from a point's two parts, and column 2q +
// 1 its imaginary part.
std::string stage_matrices(const SweepRecipe& sweep) {
  std::vector<ComplexHalf> entries(static_cast<std::size_t>(sweep.stages) * kernels::kMatrixEntries, ComplexHalf{});
  for (int stage = 0; stage < sweep.stages; ++stage) {
    const int radix = sweep.radices[stage];
    const RootTable root(radix);
    for (int point = 0; point < radix; ++point) {
      for (int column = 0; column < 2 * radix; ++column) {
        const std::complex<float> w(root(Index{point} * (column / 2)));
        entries[stage * kernels::kMatrixEntries +
                kernels::matrix_entry(point / 4, column % 8 * 4 + point % 4, column / 8)] =
            column % 2 == 0 ? ComplexHalf{Half(w.real()), Half(-w.imag())}
                            : ComplexHalf{Half(w.imag()), Half(w.real())};
      }
    }
  }
  return bytes_of(entries);
}

// exp(-pi i j^2 / n)
class Chirp {
 public:
  explicit Chirp(Index length) : root_(2 * length) {}
  Exact operator()(Index j) const { return root_(j * j); }

 private:
  RootTable root_;
};

// Bluestein's filter: the conjugate chirp at the lags from 1 - n to n - 1.
std::string chirp_spectrum(Index length, const std::vector<int>& factors, int real_bytes, const HostDft& dft) {
  const Index points = std::accumulate(factors.begin(), factors.end(), Index{1}, std::multiplies());
  const Chirp chirp(length);
  std::vector<std::complex<double>> line(points);
  for (Index lag = 0; lag < length; ++lag)
    line[lag] = line[(points - lag) % points] = std::conj(chirp(lag)) / static_cast<long double>(points);
  dft(line);
  return rounded(real_bytes, points, [&](Index position) {
    Index mode = 0;
    for (auto factor = factors.rbegin(); factor != factors.rend(); position /= *factor++)
      mode = mode * *factor + position % *factor;
    return line[mode];
  });
}

}  // namespace

std::string stage_twiddles(const SweepRecipe& sweep, int real_bytes) {
  const RootTable root(sweep.points);
  std::string bytes;
  for (int stage = 0; stage < sweep.stages; ++stage) {
    const Index done = sweep.done_before(stage);
    const Index step = sweep.points / (done * sweep.radices[stage]);
    if (done > 1)
      bytes += rounded(real_bytes, (sweep.radices[stage] - 1) * done,
                       [&](Index index) { return root((index / done + 1) * (index % done) * step); });
  }
  return bytes;
}

template <class Pointer>
void Tables::append(Pointer& pointer, const std::string& name, const std::function<std::string()>& make) {
  constexpr std::size_t kCacheLine = 128;
  if (name.empty() || !offsets_.contains(name)) {
    offsets_[name] = bytes_.size();
    bytes_ += make();
    bytes_.resize(kernels::round_up(bytes_.size(), kCacheLine));
  }
  pointers_.emplace_back([&pointer, offset = offsets_[name]](char* copy) {
    pointer = static_cast<Pointer>(static_cast<void*>(copy + offset));
  });
}

void Tables::add_sweep(Pass& pass, int index) {
  const SweepRecipe& sweep = pass.recipe.sweeps[index];
  const TableNeeds& needs = pass.tables[index];
  const int bytes = pass.recipe.real_bytes;
  kernels::SweepArguments& arguments = pass.arguments.sweeps[index];
  if (sweep.stages > 0)
    append(arguments.twiddles, fmt::format("stages {} of {}", fmt::join(sweep.radices, ","), sweep.points),
           [&] { return stage_twiddles(sweep, bytes); });
  if (sweep.tensor_cores != 0) append(arguments.matrices, "", [&] { return stage_matrices(sweep); });
  if (sweep.maps[kIn].twiddled != 0 || sweep.maps[kOut].twiddled != 0) {
    const RootTable root(needs.root_order);
    arguments.fine_bits = root.fine_bits();
    append(arguments.roots, fmt::format("roots {} {}", needs.root_order, sweep.layers != 0 ? sweep.points : 0), [&] {
      if (sweep.layers != 0)
        return rounded(bytes, needs.root_order,
                       [&](Index entry) { return root(entry / sweep.points * (entry % sweep.points)); });
      return rounded(bytes, std::ssize(root.entries()), [&](Index entry) { return root.entries()[entry]; });
    });
  }
  if (sweep.maps[kIn].chirps != 0 || sweep.maps[kOut].chirps != 0)
    append(arguments.chirp, fmt::format("chirp {}", sweep.dft_length),
           [&] { return rounded(bytes, sweep.dft_length, Chirp(sweep.dft_length)); });
  if (sweep.operation == kernels::Operation::convolve && !needs.bluestein_factors.empty())
    append(arguments.filter, fmt::format("filter {} in {}", sweep.dft_length, needs.bluestein_factors),
           [&] { return chirp_spectrum(sweep.dft_length, needs.bluestein_factors, bytes, dft_); });

  for (const auto side : {kIn, kOut}) {
    append(arguments.maps[side].pieces, "", [&] { return bytes_of(pass.memory[index][side].pieces); });
    append(arguments.maps[side].owners, "", [&] { return bytes_of(pass.memory[index][side].owners); });
    const kernels::PrePostAngles angles = kernels::prepost_angles(sweep, side);
    if (angles.count == 0) continue;
    append(arguments.maps[side].prepost_twiddles,
           fmt::format("fold {} {} {} {}", angles.step, angles.first, angles.order, angles.count), [&] {
             const RootTable root(angles.order);
             return rounded(bytes, angles.count, [&](Index k) { return root(k * angles.step + angles.first); });
           });
  }
}

void Tables::add_formula(const PointwiseOp& op, int real_bytes, kernels::FormulaArguments& arguments) {
  const auto name = [&](auto table) { return fmt::format("op {} {}", fmt::ptr(&op), table); };
  const auto as_reals = [&](const std::vector<double>& values) {
    return real_bytes == 8 ? bytes_of(values) : bytes_of(std::vector<float>(values.begin(), values.end()));
  };
  append(arguments.squared_edges, name("edges"), [&] {
    if (op.squared_edges.empty()) return std::string();
    return bytes_of(std::vector{-1.0}) + bytes_of(op.squared_edges) + bytes_of(std::vector{std::nan("")});
  });
  append(arguments.user_tables, name("user"), [&] {
    std::string bytes;
    for (const std::vector<double>& table : op.code.tables) bytes += as_reals(table);
    return bytes;
  });
  for (int axis = 0; axis < kernels::kSpaceAxes; ++axis) {
    append(arguments.tables[axis], name(axis), [&] {
      const bool is_shells = op.recipe.form == kernels::OpForm::shells;
      std::vector<double> parts;
      for (const PointwiseOp::Entry exact : op.tables[axis]) {
        const std::complex<double> entry(exact);
        parts.push_back(entry.real());
        if (is_shells || op.recipe.form == kernels::OpForm::product) parts.push_back(entry.imag());
      }
      return is_shells || !op.rows.empty() ? bytes_of(parts) : as_reals(parts);
    });
  }
}

void Tables::add(Pass& pass) {
  for (int formula = 0; formula < pass.recipe.op.count; ++formula)
    add_formula(*pass.op->steps[formula], pass.recipe.real_bytes, pass.arguments.op.formulas[formula]);
  if (pass.recipe.op.solves()) {
    const PointwiseOp& op = *pass.op->steps[0];
    append(pass.arguments.op.solve.rows, fmt::format("op {} rows", fmt::ptr(&op)),
           [&] { return bytes_of(solve_rows(op)); });
    append(pass.arguments.op.solve.cuts, "", [&] { return bytes_of(pass.op->cuts); });
  }
  for (int index = 0; index < pass.recipe.sweep_count(); ++index) add_sweep(pass, index);
  if (pass.recipe.kind != kernels::PassKind::l2_fused) return;
  append(pass.arguments.draws, "", [] { return bytes_of(std::vector<kernels::Draws>(1)); });
  append(pass.arguments.counters, "",
         [&] { return bytes_of(std::vector<unsigned>(kernels::counter_count(pass.arguments.order))); });
}

void Tables::point_into(void* copy) const {
  for (const auto& point : pointers_) point(static_cast<char*>(copy));
}

void aim_at_peers(Pass& pass, const std::vector<Index>& distances) {
  const int last = pass.recipe.sweep_count() - 1;
  MapMemory& memory = pass.memory[last][kOut];
  const int element_bytes = access_bytes(pass.recipe.sweeps[last].maps[kOut], pass.recipe.real_bytes);
  for (std::size_t index = 0; index < memory.peers.size(); ++index) {
    const Index distance = distances[memory.peers[index]];
    if (memory.pieces.empty()) {
      memory.base.offset += distance;
    } else {
      memory.pieces[index].origin += distance / element_bytes;
    }
  }
  memory.peers.clear();
}

kernels::PassArguments bind_arguments(const Pass& pass, const Addresses& addresses) {
  kernels::PassArguments arguments = pass.arguments;
  for (int index = 0; index < pass.recipe.sweep_count(); ++index) {
    kernels::SweepArguments& sweep = arguments.sweeps[index];
    if (sweep.filter == nullptr) sweep.filter = addresses[{Space::factors, 0}];
    for (const auto side : {kIn, kOut}) {
      const MapMemory& memory = pass.memory[index][side];
      sweep.maps[side].base = addresses[memory.base];
      sweep.maps[side].own = addresses[memory.own];
      sweep.maps[side].nyquist = addresses[memory.nyquist];
      if (pass.recipe.sweeps[index].maps[side].element == kernels::Element::split)
        sweep.maps[side].imaginary_bytes = addresses[memory.imaginary] - addresses[memory.base];
      if (pass.recipe.sweeps[index].maps[side].listed == 0) continue;
      sweep.maps[side].slots = addresses.slots;
      sweep.maps[side].list_stride = addresses.list_stride;
    }
  }
  if (addresses.fields < pass.most_fields) keep_first_fields(pass, addresses.fields, arguments);
  if (!pass.op) return arguments;
  for (int formula = 0; formula < pass.recipe.op.count; ++formula) {
    const PointwiseOp& step = *pass.op->steps[formula];
    kernels::FormulaArguments& own = arguments.op.formulas[formula];
    own.results = reinterpret_cast<double*>(addresses[{Space::results, 0}]) + step.first_result;
    own.counts_modes = addresses.counts_modes;
    if (addresses.shift && step.shift_factor != 0)
      own.shift = static_cast<double>(*addresses.shift * step.shift_factor);
  }
  arguments.op.solve.planes = addresses[pass.interface_planes];
  std::ranges::copy(addresses.stored, arguments.op.stored);
  std::ranges::copy(addresses.parameters, arguments.op.parameters);
  return arguments;
}

}  // namespace fleetfft
