// CUDA's streams and graphs for a plan. On the host a stream is null, and its work is done at once.
#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "fleetfft/plan.hpp"

namespace fleetfft::test {

// It does not wait for the default stream.
std::shared_ptr<CUstream_st> make_stream(const Plan& plan);

// Both are ordered on a stream of make_stream(), and neither makes the host wait for a GPU.
void copy_on(Stream stream, void* target, const void* source, std::size_t bytes);
void pause_on(Stream stream, std::chrono::microseconds time);

// Captures what `enqueue` puts on a GPU's stream. The result launches that graph, and owns it.
std::function<void()> capture(Stream stream, const std::function<void()>& enqueue);

}  // namespace fleetfft::test
