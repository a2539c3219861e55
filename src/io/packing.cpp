#include "io/packing.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "io/attributes.hpp"
#include "support/fail.hpp"

namespace fleetfft::io {
namespace {

double read_factor(hid_t dataset, const std::string& name, double otherwise) {
  if (!has_attribute(dataset, name)) return otherwise;
  const std::vector<double> values = read_reals(dataset, name);
  if (values.size() != 1 || !std::isfinite(values.front())) refuse("the attribute {} is not one finite number", name);
  return values.front();
}

// With no _FillValue, netCDF marks what is unwritten with its type's default, which it makes HDF5's fill value.
std::optional<double> netcdf_default_fill(hid_t dataset) {
  constexpr std::array kDefaults{9.9692099683868690e36, -32767.0, 65535.0, -2147483647.0, 4294967295.0};
  const Handle storage(H5Dget_create_plist(dataset), "get the fill value");
  double fill = 0;
  const bool is_number = H5Pget_fill_value(storage, H5T_NATIVE_DOUBLE, &fill) >= 0;
  return is_number && std::count(kDefaults.begin(), kDefaults.end(), fill) != 0 ? std::optional(fill) : std::nullopt;
}

std::vector<double> fill_values(hid_t dataset) {
  std::vector<double> fills;
  for (const char* name : {"_FillValue", "missing_value"})
    if (has_numbers(dataset, name))
      for (const double fill : read_reals(dataset, name)) fills.push_back(fill);
  if (const std::optional<double> fill = netcdf_default_fill(dataset)) fills.push_back(*fill);
  std::erase_if(fills, [](double fill) { return std::isnan(fill); });  // xarray's choice, and counted as NaN
  return fills;
}

}  // namespace

void Tally::include(const Tally& other) {
  if (other.count == 0) return;
  first = count == 0 ? other.first : std::min(first, other.first);
  count += other.count;
}

void Survey::include(const Survey& other) {
  largest = std::max(largest, other.largest);
  non_finite.include(other.non_finite);
  fills.include(other.fills);
}

Packing::Packing(hid_t dataset, std::optional<double> replacement)
    : scale_(read_factor(dataset, "scale_factor", 1)),
      offset_(read_factor(dataset, "add_offset", 0)),
      fills_(fill_values(dataset)),
      replacement_(replacement) {}

Survey Packing::unpack(const Scalars& scalars) const {
  Survey survey;
  if (fills_.empty() && scale_ == 1 && offset_ == 0) {
    const double largest = largest_magnitude(scalars);
    if (std::isfinite(largest)) return {largest, {}, {}};
  }
  with_scalar_type(scalars.precision, scalars.data, [&]<class Scalar>(Scalar* values) {
    std::vector<double> fills = fills_;
    for (double& fill : fills) fill = static_cast<Scalar>(fill);  // the attribute may be wider than the values
    for (Index index = 0; index < static_cast<Index>(scalars.count); ++index) {
      const double stored = values[index];
      const bool is_fill = std::find(fills.begin(), fills.end(), stored) != fills.end();
      const bool is_sound = !is_fill && std::isfinite(stored);
      const double value = is_sound || !replacement_ ? stored * scale_ + offset_ : *replacement_;
      values[index] = static_cast<Scalar>(value);
      if (is_sound || replacement_)
        survey.largest = std::max(survey.largest, std::abs(value));
      else
        (is_fill ? survey.fills : survey.non_finite).include({1, index});
    }
  });
  return survey;
}

}  // namespace fleetfft::io
