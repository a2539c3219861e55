// Results as a table on standard output, and as JSON.
#pragma once

#include <string>
#include <vector>

#include "bench/job.hpp"

namespace fleetfft::bench {

// Prints the last result, under a heading where its columns or plan differ from those of the one before.
void print_last_row(const std::vector<Result>& results);
// Prints when each step of one run of each call started and ended.
void print_timeline(const Result& result);
// Prints each suite's geometric mean and worst case.
void print_suite_figures(const std::vector<Result>& results);

void write_json(const std::string& path, const std::vector<Result>& results, const Facts& facts);

}  // namespace fleetfft::bench
