#include "bench/report.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <nlohmann/json.hpp>
#include <system_error>

#include "support/fail.hpp"

namespace fleetfft::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr auto kRow = "{:<42} {:>9} {:>7} {:>8} {:>7} {:>13} {:>13} {:>8} {:>8} {:>8}\n";

double mean_ms(const Result& result) {
  double sum = 0;
  for (const Call& call : result.calls) sum += call.timing.ms;
  return sum / static_cast<double>(result.calls.size());
}

std::optional<double> mean_baseline_ms(const Result& result) {
  double sum = 0;
  for (const Call& call : result.calls) {
    if (!call.baseline) return std::nullopt;
    sum += call.baseline->ms;
  }
  return sum / static_cast<double>(result.calls.size());
}

std::optional<double> speed_up(const Result& result) {
  const std::optional<double> baseline = mean_baseline_ms(result);
  return baseline ? std::optional(*baseline / mean_ms(result)) : std::nullopt;
}

double widest_spread(const Result& result) {
  double spread = 0;
  for (const Call& call : result.calls) spread = std::max(spread, call.timing.spread);
  return spread;
}

// A pass is one copy of the field, by all ranks at once unless they take turns on a GPU.
double passes(const Result& result, double milliseconds) {
  return milliseconds / result.copy_ms * (result.ranks_share_a_gpu ? 1 : result.ranks);
}

// As in "2.31/2.40", a figure for each call.
std::string passes_of_calls(const Result& result, bool of_baseline) {
  std::string text;
  for (const Call& call : result.calls) {
    const std::optional<Timing> timing = of_baseline ? call.baseline : call.timing;
    if (!timing) return "-";
    text += fmt::format("{}{:.2f}", text.empty() ? "" : "/", passes(result, timing->ms));
  }
  return text;
}

std::string heading(const Result& result) {
  std::string calls;
  for (const Call& call : result.calls) calls += (calls.empty() ? "" : "/") + call.name;
  return fmt::format("{}; ms is the mean of {}\n", result.plan_summary, calls) +
         fmt::format(kRow, "case", "ms", "spread", "GFLOP/s", "GB/s", "passes", "cuFFT passes", "speed-up", "error",
                     "plan ms");
}

Json or_null(std::optional<double> value) { return value ? Json(*value) : Json(); }

Json to_json(const Result& result, const Facts& facts) {
  Json record{{"suite", result.which.suite.empty() ? Json() : Json(result.which.suite)},
              {"case", result.which.name()},
              {"ranks", result.ranks},
              {"ms", mean_ms(result)},
              {"spread", widest_spread(result)},
              {"baseline_ms", or_null(mean_baseline_ms(result))},
              {"speed_up", or_null(speed_up(result))},
              {"copy_ms", result.copy_ms},
              {"kernel_ms", result.kernel_ms},
              {"wire_bytes", result.wire_bytes},
              {"workspace_bytes", result.workspace_bytes},
              {"plan_ms", result.plan_ms},
              {"error", result.error},
              {"checked_against", result.checked_against},
              {"iterations", result.calls.front().timing.iterations},
              {"plan", result.plan_summary},
              {"ranks_share_a_gpu", result.ranks_share_a_gpu}};
  for (const Call& call : result.calls) {
    record[call.name + "_ms"] = call.timing.ms;
    record["baseline_" + call.name + "_ms"] = call.baseline ? Json(call.baseline->ms) : Json();
    Json steps = Json::array();
    for (const StepTime& step : call.steps)
      steps.push_back({{"name", step.name}, {"exchange", step.exchange}, {"ms", step.milliseconds}});
    record[call.name + "_steps"] = steps;
  }
  for (const auto& fact : facts) record[fact.first] = fact.second;
  return record;
}

}  // namespace

void print_last_row(const std::vector<Result>& results) {
  const Result& result = results.back();
  if (results.size() == 1 || heading(result) != heading(results[results.size() - 2])) fmt::print("{}", heading(result));
  const double ms = mean_ms(result);
  const double giga_per_second = 1e-6 / ms;
  const std::optional<double> gain = speed_up(result);
  fmt::print(kRow, result.which.name(), fmt::format("{:.4f}", ms), fmt::format("{:.1f}%", 100 * widest_spread(result)),
             fmt::format("{:.1f}", result.which.flops() * giga_per_second),
             fmt::format("{:.1f}", (result.which.field_bytes() + result.which.spectrum_bytes()) * giga_per_second),
             passes_of_calls(result, false), passes_of_calls(result, true), gain ? fmt::format("{:.2f}x", *gain) : "-",
             fmt::format("{:.1e}", result.error), fmt::format("{:.0f}", result.plan_ms));
  std::fflush(stdout);
}

void print_suite_figures(const std::vector<Result>& results) {
  std::map<std::string, std::vector<std::pair<double, std::string>>> suites;
  for (const Result& result : results) {
    const std::optional<double> gain = speed_up(result);
    if (gain && !result.which.suite.empty()) suites[result.which.suite].emplace_back(*gain, result.which.name());
  }
  for (const auto& [suite, gains] : suites) {
    double log_sum = 0;
    for (const auto& gain : gains) log_sum += std::log(gain.first);
    const auto worst = std::min_element(gains.begin(), gains.end());
    fmt::print("{}: {:.3f}x cuFFT, the geometric mean of {} cases; the worst is {:.2f}x ({})\n", suite,
               std::exp(log_sum / static_cast<double>(gains.size())), gains.size(), worst->first, worst->second);
  }
}

void write_json(const std::string& path, const std::vector<Result>& results, const Facts& facts) {
  Json records = Json::array();
  for (const Result& result : results) records.push_back(to_json(result, facts));
  std::ofstream file(path);
  file << records.dump(2) << '\n' << std::flush;
  if (!file) fail(Status::failure, "cannot write {}: {}", path, std::generic_category().message(errno));
}

}  // namespace fleetfft::bench
