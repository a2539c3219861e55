#include "api/program.hpp"

#include "plan/tables.hpp"

namespace fleetfft {

void host_dft(std::vector<std::complex<double>>& line) {
  std::vector<std::complex<double>> spectrum(line.size());
  Plan({std::ssize(line)}, Domain::complex, Precision::f64,
       {.directions = Directions::forward, .backend = Backend::host})
      .forward(line.data(), spectrum.data());
  line = std::move(spectrum);
}

Program::Program(const Communicator& communicator, const std::shared_ptr<Device>& device, std::span<Schedule> schedules)
    : schedules_(schedules) {
  std::vector<Pass*> passes;
  std::vector<kernels::PassRecipe> recipes;
  for (Schedule& schedule : schedules) {
    for (Step& step : schedule.steps) {
      if (auto* pass = std::get_if<Pass>(&step)) {
        passes.push_back(pass);
        recipes.push_back(pass->recipe);
      }
    }
  }

  communicator.agree([&] {
    Tables tables(host_dft);
    for (Pass* pass : passes) tables.add(*pass);
    tables_ = Buffer(device, tables.bytes().size());
    tables_.upload(tables.bytes().data(), tables.bytes().size());
    tables.point_into(tables_.data());
  });

  std::vector<Launcher> launchers = device->load(communicator, recipes);
  auto next = launchers.begin();
  for (const Schedule& schedule : schedules) {
    launchers_.emplace_back();
    for (const Step& step : schedule.steps)
      launchers_.back().push_back(std::holds_alternative<Pass>(step) ? std::move(*next++) : Launcher());
  }
}

void Program::run_step(std::size_t schedule, std::size_t step, const Addresses& addresses, Wire* wire,
                       Stream stream) const {
  const Step& work = schedules_[schedule].steps[step];
  if (const auto* pass = std::get_if<Pass>(&work)) {
    launchers_[schedule][step](bind_arguments(*pass, addresses), stream);
  } else {
    wire->exchange(std::get<Exchange>(work), addresses, stream);
  }
}

}  // namespace fleetfft
