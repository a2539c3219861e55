#include "io/virtual_sources.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <numeric>

#include "io/catalogue.hpp"
#include "io/text.hpp"
#include "support/fail.hpp"
#include "support/names.hpp"

namespace fleetfft::io {
namespace {

namespace fs = std::filesystem;
const char* const kAction = "read the mapping of a virtual dataset";
constexpr int kDeepestNesting = 8;

// A mapping's file or dataset, where "%%" stands for "%".
std::string mapped_name(decltype(&H5Pget_virtual_filename) get, hid_t storage, std::size_t mapping) {
  std::string name(check_hdf5(get(storage, mapping, nullptr, 0), kAction), '\0');
  check_hdf5(get(storage, mapping, name.data(), name.size() + 1), kAction);
  for (std::size_t at = name.find("%%"); at != std::string::npos; at = name.find("%%", at + 1)) name.erase(at, 1);
  return name;
}

// In the order of HDF5's own search.
fs::path locate(const fs::path& source, const fs::path& holder) {
  if (source == ".") return holder;
  if (source.is_absolute() && fs::exists(source)) return source;
  const std::string origin = "${ORIGIN}";
  const char* prefixes = std::getenv("HDF5_VDS_PREFIX");
  std::vector<std::string> folders = prefixes == nullptr ? std::vector<std::string>() : split_and_trim(prefixes, ":");
  folders.insert(folders.end(), {holder.parent_path(), "", fs::canonical(holder).parent_path()});
  for (std::string folder : folders) {
    if (folder.starts_with(origin)) folder.replace(0, origin.size(), fs::absolute(holder).parent_path());
    fs::path candidate = folder / (source.is_absolute() ? source.filename() : source);
    if (fs::exists(candidate)) return candidate;
  }
  return source;
}

// Such a mapping grows with its sources, so it has no size to check.
bool is_unlimited(hid_t space) {
  if (H5Sget_select_type(space) != H5S_SEL_HYPERSLABS || H5Sis_regular_hyperslab(space) <= 0) return false;
  std::vector<hsize_t> sizes(2 * H5S_MAX_RANK);
  check_hdf5(H5Sget_regular_hyperslab(space, nullptr, nullptr, sizes.data(), &sizes[H5S_MAX_RANK]), kAction);
  return std::count(sizes.begin(), sizes.end(), H5S_UNLIMITED) != 0;
}

template <class Lengths>
Index product_of(const Lengths& lengths) {
  return std::accumulate(lengths.begin(), lengths.end(), Index{1}, std::multiplies<>());
}

// What a mapping of `points` takes from a source of this shape.
Hyperslab taken_from(const Shape& shape, hid_t source_space, Index points, const std::string& source) {
  Hyperslab taken{
      std::vector<hsize_t>(shape.size()), std::vector<hsize_t>(shape.size(), 1), {shape.begin(), shape.end()}};
  bool fits = product_of(shape) >= points;
  if (H5Sget_select_type(source_space) == H5S_SEL_HYPERSLABS) {
    std::vector<hsize_t> first(H5S_MAX_RANK);
    std::vector<hsize_t> last(H5S_MAX_RANK);
    check_hdf5(H5Sget_select_bounds(source_space, first.data(), last.data()), kAction);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      fits = fits && last[axis] < taken.count[axis];
      taken.start[axis] = first[axis];
      taken.count[axis] = last[axis] - first[axis] + 1;
    }
  }
  if (!fits) refuse("{} is only {}, and less than is mapped", source, name_of(shape));
  return taken;
}

bool is_virtual(hid_t dataset) { return H5Pget_layout(Handle(H5Dget_create_plist(dataset), kAction)) == H5D_VIRTUAL; }

void check_mappings(hid_t dataset, const Hyperslab& wanted, int depth, std::vector<fs::path>& files);

void check_source(const fs::path& file, const std::string& path, hid_t source_space, Index points, int depth,
                  std::vector<fs::path>& files) {
  const Catalogue catalogue(file);
  const Entry entry = catalogue.find_field(path);
  const Handle source = catalogue.open(entry);
  const std::string name = file.string() + ":" + path;
  const Hyperslab taken = taken_from(entry.shape, source_space, points, name);
  files.push_back(file_holding(source));
  if (is_virtual(source))
    check_mappings(source, taken, depth + 1, files);
  else if (H5Dget_storage_size(source) == 0)
    refuse("{} was never written", name);
}

void check_mappings(hid_t dataset, const Hyperslab& wanted, int depth, std::vector<fs::path>& files) {
  if (depth > kDeepestNesting) refuse("virtual datasets lead to each other over {} deep", kDeepestNesting);
  const Handle storage(H5Dget_create_plist(dataset), kAction);
  std::size_t mappings = 0;
  check_hdf5(H5Pget_virtual_count(storage, &mappings), kAction);
  const Index all = product_of(wanted.count);
  Index covered = 0;
  for (std::size_t mapping = 0; mapping < mappings; ++mapping) {
    const Handle space(H5Pget_virtual_vspace(storage, mapping), kAction);
    const fs::path file = locate(mapped_name(H5Pget_virtual_filename, storage, mapping), file_holding(dataset));
    if (is_unlimited(space)) {
      files.push_back(file);
      covered = all;
      continue;
    }
    const Index points = check_hdf5(H5Sget_select_npoints(space), kAction);
    check_hdf5(H5Sselect_hyperslab(space, H5S_SELECT_AND, wanted.start.data(), wanted.step.data(), wanted.count.data(),
                                   nullptr),
               kAction);
    const Index shared = check_hdf5(H5Sget_select_npoints(space), kAction);
    if (shared == 0) continue;
    covered += shared;
    check_source(file, mapped_name(H5Pget_virtual_dsetname, storage, mapping),
                 Handle(H5Pget_virtual_srcspace(storage, mapping), kAction), points, depth, files);
  }
  if (covered < all) refuse("{} of {} points have no source", all - covered, all);
}

}  // namespace

std::vector<fs::path> checked_sources(hid_t dataset, const Hyperslab& wanted) {
  std::vector<fs::path> files;
  try {
    if (is_virtual(dataset)) check_mappings(dataset, wanted, 0, files);
  } catch (const Error& error) {
    refuse("a piece of this virtual dataset is missing: {}", error.what());
  }
  return files;
}

}  // namespace fleetfft::io
