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

constexpr auto kRow = "{:<48} {:>9} {:>7} {:>8} {:>7} {:>9} {:>10} {:>13} {:>13} {:>8} {:>8} {:>8}\n";

std::optional<Timing> timing_of(const Call& call, bool of_baseline) {
  return of_baseline ? call.baseline : call.timing;
}

std::optional<double> mean_over_calls(const Result& result, bool of_baseline) {
  double sum = 0;
  int count = 0;
  for (const Call& call : result.calls) {
    if (!call.in_mean) continue;
    const std::optional<Timing> timing = timing_of(call, of_baseline);
    if (!timing) return std::nullopt;
    sum += timing->ms;
    ++count;
  }
  return sum / count;
}

double mean_ms(const Result& result) { return mean_over_calls(result, false).value(); }

std::optional<double> mean_baseline_ms(const Result& result) { return mean_over_calls(result, true); }

// The time of cosine or sine kinds over that of our own DFT of the same field, where the run has that too.
std::optional<double> ratio_to_dft(const Result& result, const std::vector<Result>& results) {
  if (result.which.is_plain_dft()) return std::nullopt;
  Case dft = result.which;
  dft.kinds.clear();
  for (const Result& other : results)
    if (other.which.suite == dft.suite && other.which.name() == dft.name()) return mean_ms(result) / mean_ms(other);
  return std::nullopt;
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
    const std::optional<Timing> timing = timing_of(call, of_baseline);
    if (!timing) return "-";
    text += fmt::format("{}{:.2f}", text.empty() ? "" : "/", passes(result, timing->ms));
  }
  return text;
}

std::string heading(const Result& result) {
  std::string calls;
  for (const Call& call : result.calls)
    if (call.in_mean) calls += (calls.empty() ? "" : "/") + call.name;
  return fmt::format("{}; ms is the mean of {}\n", result.plan_summary, calls) +
         fmt::format(kRow, "case", "ms", "spread", "GFLOP/s", "GB/s", "read MB", "written MB", "passes", "cuFFT passes",
                     "speed-up", "error", "plan ms");
}

std::string megabytes(std::size_t bytes) { return fmt::format("{:.2f}", 1e-6 * static_cast<double>(bytes)); }

// What a row has no column for.
void print_notes(const Result& result, const std::vector<Result>& results) {
  if (result.baseline_length > 0) fmt::print("  cuFFT is fastest at length {}\n", result.baseline_length);
  for (const Call& call : result.calls) {
    if (call.in_mean) continue;
    fmt::print("  {} alone, not in the mean: {:.4f} ms", call.name, call.timing.ms);
    if (call.baseline) fmt::print("; cuFFT {:.4f} ms, {:.2f}x", call.baseline->ms, call.baseline->ms / call.timing.ms);
    fmt::print("\n");
  }
  if (const auto ratio = ratio_to_dft(result, results)) fmt::print("  {:.3f}x the time of our own DFT\n", *ratio);
}

// For each suite, its cases' figures and names.
using Figures = std::map<std::string, std::vector<std::pair<double, std::string>>>;

void print_figures(const Figures& suites, const char* meaning, bool more_is_better) {
  for (const auto& [suite, figures] : suites) {
    double log_sum = 0;
    for (const auto& figure : figures) log_sum += std::log(figure.first);
    const auto worst = more_is_better ? std::ranges::min(figures) : std::ranges::max(figures);
    fmt::print("{}: {:.3f}x {}, the geometric mean of {} cases; the worst is {:.2f}x ({})\n", suite,
               std::exp(log_sum / static_cast<double>(figures.size())), meaning, figures.size(), worst.first,
               worst.second);
  }
}

Json or_null(std::optional<double> value) { return value ? Json(*value) : Json(); }

Json to_json(const Result& result, const std::vector<Result>& results, const Facts& facts) {
  Json record{{"suite", result.which.suite.empty() ? Json() : Json(result.which.suite)},
              {"case", result.which.name()},
              {"ranks", result.ranks},
              {"ms", mean_ms(result)},
              {"spread", widest_spread(result)},
              {"baseline_ms", or_null(mean_baseline_ms(result))},
              {"speed_up", or_null(speed_up(result))},
              {"in_suite_mean", result.which.in_suite_mean},
              {"ratio_to_dft", or_null(ratio_to_dft(result, results))},
              {"baseline_length", result.baseline_length > 0 ? Json(result.baseline_length) : Json()},
              {"read_bytes", result.traffic.read_bytes},
              {"written_bytes", result.traffic.written_bytes},
              {"copy_ms", result.copy_ms},
              {"kernel_ms", result.kernel_ms},
              {"wire_bytes", result.wire_bytes},
              {"workspace_bytes", result.workspace_bytes},
              {"plan_ms", result.plan_ms},
              {"error", result.error},
              {"checked_against", result.checked_against},
              {"iterations", result.calls.front().timing.iterations},
              {"calls_per_sample", result.which.calls_per_sample},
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
  fmt::print(kRow, result.which.name(), fmt::format("{:.{}f}", ms, ms < 0.1 ? 5 : 4),
             fmt::format("{:.1f}%", 100 * widest_spread(result)),
             fmt::format("{:.1f}", result.which.flops() * giga_per_second),
             fmt::format("{:.1f}", result.operand_bytes * giga_per_second), megabytes(result.traffic.read_bytes),
             megabytes(result.traffic.written_bytes), passes_of_calls(result, false), passes_of_calls(result, true),
             gain ? fmt::format("{:.2f}x", *gain) : "-", fmt::format("{:.1e}", result.error),
             fmt::format("{:.0f}", result.plan_ms));
  print_notes(result, results);
  std::fflush(stdout);
}

void print_suite_figures(const std::vector<Result>& results) {
  Figures gains;
  Figures ratios;
  for (const Result& result : results) {
    const Case& which = result.which;
    if (which.suite.empty()) continue;
    const std::optional<double> gain = speed_up(result);
    if (gain && which.in_suite_mean) gains[which.suite].emplace_back(*gain, which.name());
    if (const auto ratio = ratio_to_dft(result, results)) ratios[which.suite].emplace_back(*ratio, which.name());
  }
  print_figures(gains, "cuFFT", true);
  print_figures(ratios, "the time of our own DFT", false);
}

void write_json(const std::string& path, const std::vector<Result>& results, const Facts& facts) {
  Json records = Json::array();
  for (const Result& result : results) records.push_back(to_json(result, results, facts));
  std::ofstream file(path);
  file << records.dump(2) << '\n' << std::flush;
  if (!file) fail(Status::failure, "cannot write {}: {}", path, std::generic_category().message(errno));
}

}  // namespace fleetfft::bench
