#include "io/field_reader.hpp"

#include <algorithm>
#include <cstring>

#include "io/catalogue.hpp"
#include "io/pieces.hpp"
#include "io/staging.hpp"
#include "support/fail.hpp"
#include "support/names.hpp"

namespace fleetfft::io {
namespace {

// Puts the field's name before the message of what `work` throws.
template <class Work>
auto naming(const FieldName& name, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    fail(error.status(), "{}: {}", name.text(), error.what());
  }
}

// Reverses the order of the `count` blocks in each group of that many.
void reverse_blocks(std::byte* bytes, std::size_t total_bytes, std::size_t count, std::size_t block_bytes) {
  for (std::byte* group = bytes; group < bytes + total_bytes; group += count * block_bytes)
    for (std::size_t low = 0; low < count / 2; ++low)
      std::swap_ranges(group + low * block_bytes, group + (low + 1) * block_bytes,
                       group + (count - 1 - low) * block_bytes);
}

std::filesystem::path file_holding(hid_t dataset) {
  const std::string action = "get the name of a file";
  std::string name(check_hdf5(H5Fget_name(dataset, nullptr, 0), action), '\0');
  check_hdf5(H5Fget_name(dataset, name.data(), name.size() + 1), action);
  return name;
}

}  // namespace

FieldReader::Part::Part(const std::string& field) : name(parse_field_name(field)) {
  const Catalogue catalogue(name.file);
  const Entry entry = catalogue.find_field(name.dataset);
  name.dataset = entry.path;
  dataset = catalogue.open(entry);
  type = entry.type;
  selection = naming(name, [&] { return parse_selection(name.selection.value_or(""), entry.shape); });

  const Shape shape = selected_shape(selection);
  if (shape.empty()) refuse("{} is a single value; select at least one axis", name.text());
  if (shape.size() > kMaxAxes)
    refuse("{} is {}: {} axes, where the most is {}. Select a part, as in '{}:{}[0]'", name.text(), name_of(shape),
           shape.size(), kMaxAxes, name.file.string(), name.dataset);
  require_addressable(shape, *type.element, name.text());
}

void FieldReader::Part::read_stored(const Box& piece, void* dense) const {
  const Element element = *type.element;
  // A hyperslab only ascends, so an axis with a negative step is read from its far end and then reversed.
  Hyperslab slab;
  int axis = 0;
  for (const Slice& slice : selection) {
    const Range range = slice.dropped ? Range{} : piece[axis++];
    slab.start.push_back(slice.start + (slice.step > 0 ? range.begin : range.end - 1) * slice.step);
    slab.step.push_back(std::abs(slice.step));
    slab.count.push_back(range.size());
  }
  check_hdf5(H5Dread(dataset, make_memory_type(element, type.members), slab.memory_space(), slab.file_space(dataset),
                     H5P_DEFAULT, dense),
             "read " + name.text());

  const std::size_t total_bytes = piece.points() * element.bytes();
  std::size_t block_bytes = total_bytes;
  for (std::size_t stored_axis = 0; stored_axis < selection.size(); ++stored_axis) {
    block_bytes /= slab.count[stored_axis];
    if (selection[stored_axis].step < 0)
      reverse_blocks(static_cast<std::byte*>(dense), total_bytes, slab.count[stored_axis], block_bytes);
  }
}

// HDF5 would convert too, but it hides an overflow, and is very slow with float16.
Peak FieldReader::Part::read(const Box& piece, Precision precision, void* dense) const {
  const bool converts = precision != type.element->precision;
  std::vector<std::byte> unconverted(converts ? piece.points() * type.element->bytes() : 0);
  const Scalars stored = type.element->scalars(converts ? unconverted.data() : dense, piece.points());
  read_stored(piece, stored.data);
  if (converts) convert(stored, dense, precision);
  return peak_of(stored);
}

FieldReader::FieldReader(const Communicator& world, const std::string& field,
                         const std::optional<std::string>& imaginary)
    : world_(world) {
  world.agree([&] {
    parts_.emplace_back(field);
    if (imaginary) add_imaginary_part(*imaginary);
    load_conventions();
  });
  require_same(world, "the shape and type of " + field, name_of(shape()) + " " + name_of_element(element()));
}

void FieldReader::add_imaginary_part(const std::string& field) {
  const Part& imaginary = parts_.emplace_back(field);
  for (const Part& part : parts_)
    if (part.type.element->domain == Domain::complex)
      refuse("{} is complex already; --imag joins two real fields", part.name.text());
  if (selected_shape(imaginary.selection) != shape())
    refuse("the real part {} is {}, but the imaginary part {} is {}", name(), name_of(shape()), imaginary.name.text(),
           name_of(selected_shape(imaginary.selection)));
}

void FieldReader::load_conventions() {
  const Part& part = parts_.front();
  const std::optional<Conventions> whole = naming(part.name, [&] { return read_conventions(part.dataset); });
  if (!whole) return;
  conventions_ = select_conventions(*whole, part.selection);
  cuts_a_spectrum_ = !conventions_;
}

Element FieldReader::element() const {
  const Element stored = stored_element();
  return {stored.domain, std::max(stored.precision, Precision::f32)};
}

Element FieldReader::stored_element() const {
  const Element first = *parts_.front().type.element;
  if (parts_.size() == 1) return first;
  return {Domain::complex, std::max(first.precision, parts_.back().type.element->precision)};
}

std::vector<std::filesystem::path> FieldReader::files() const {
  std::vector<std::filesystem::path> all;
  for (const Part& part : parts_) all.insert(all.end(), {part.name.file, file_holding(part.dataset)});
  return all;
}

Peak FieldReader::read(const Box& piece, Element element, void* dense) const {
  if (element.domain == Domain::real && this->element().domain == Domain::complex)
    refuse("{} is complex, and a real field is needed", name());
  if (element.domain == parts_.front().type.element->domain)
    return parts_.front().read(piece, element.precision, dense);

  const std::size_t bytes = scalar_bytes(element.precision);
  const std::size_t points = piece.points();
  std::vector<std::byte> values(points * bytes);
  std::memset(dense, 0, points * element.bytes());
  Peak peak;
  for (std::size_t member = 0; member < parts_.size(); ++member) {
    peak.include(parts_[member].read(piece, element.precision, values.data()));
    with_scalar_type(element.precision, dense, [&]<class Scalar>(Scalar* pairs) {
      for (std::size_t point = 0; point < points; ++point)
        std::memcpy(&pairs[2 * point + member], &values[point * sizeof(Scalar)], sizeof(Scalar));
    });
  }
  return peak;
}

Peak FieldReader::read(const Layout& layout, Element element, Buffer& buffer) const {
  Peak mine;
  world_.agree([&] {
    const Pieces pieces(layout.box, std::max(element.bytes(), stored_element().bytes()));
    Staging staging(buffer, layout, element.bytes());
    std::vector<std::byte> dense;
    for (Index index = 0; index < pieces.count(); ++index) {
      const Box piece = pieces[index];
      dense.resize(piece.points() * element.bytes());
      mine.include(read(piece, element, dense.data()));
      staging.upload(piece, dense.data());
    }
  });
  const Peak all{world_.reduce_all(mine.largest, MPI_MAX), world_.reduce_all(mine.all_finite ? 1 : 0, MPI_MIN) != 0};
  require_fit(all.largest, element.precision);
  return all;
}

void FieldReader::require_fit(double largest, Precision precision) const {
  const NormalRange range = normal_range(precision);
  if (precision >= stored_element().precision || range.holds(largest)) return;
  refuse("{} does not fit {}: its largest magnitude is {:.5g}, outside {:.5g} to {:.5g}; use --precision {}", name(),
         name_of(precision), largest, range.smallest, range.largest,
         name_of(normal_range(Precision::f32).holds(largest) ? Precision::f32 : Precision::f64));
}

void require_same(const Communicator& world, const std::string& subject, const std::string& text) {
  std::string first = text;
  world.broadcast(first, 0);
  world.agree([&] {
    if (text != first) refuse("ranks disagree on {}: '{}' here, but '{}' on rank 0", subject, text, first);
  });
}

}  // namespace fleetfft::io
