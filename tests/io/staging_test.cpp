#include "io/staging.hpp"

#include <gtest/gtest.h>

#include "fleetfft/plan.hpp"

namespace fleetfft::test {
namespace {

TEST(Staging, FollowsTheOriginAndPaddedRows) {
  const Layout layout{
      .axes = 2, .shape = {9, 2, 1, 1}, .box = {{{4, 7}, {0, 2}, {}, {}}}, .strides = {3, 1}, .origin = 2};
  const Box piece{{{5, 7}, {0, 2}, {}, {}}};
  const std::vector<int> values{1, 2, 3, 4};
  std::vector<int> stored(10);
  const std::size_t bytes = stored.size() * sizeof(int);
  Buffer buffer = Plan({2}, Domain::complex, Precision::f32, {.backend = Backend::host}).make_buffer(bytes);
  buffer.upload(stored.data(), bytes);

  io::Staging staging(buffer, layout, sizeof(int));
  staging.upload(piece, values.data());
  buffer.download(stored.data(), bytes);
  EXPECT_EQ(stored, (std::vector{0, 0, 0, 0, 0, 1, 2, 0, 3, 4}));
  std::vector<int> returned(values.size());
  staging.download(piece, returned.data());
  EXPECT_EQ(returned, values);
}

}  // namespace
}  // namespace fleetfft::test
