#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "fleetfft/array.hpp"
#include "io/conventions.hpp"
#include "io/element_type.hpp"
#include "io/field_name.hpp"
#include "io/selection.hpp"
#include "transport/communicator.hpp"

namespace fleetfft::io {

// A field in a file. Every rank opens it by itself and reads without MPI, since parallel HDF5 cannot read virtual
// datasets, and reads independently anyway wherever it converts a type.
class FieldReader {
 public:
  // Collective. `imaginary` names a second field that holds the imaginary part.
  FieldReader(const Communicator& world, const std::string& field, const std::optional<std::string>& imaginary = {});

  std::string name() const { return parts_.front().name.text(); }
  Shape shape() const { return selected_shape(parts_.front().selection); }
  // That in which to compute by default: what holds the stored values, and at least f32.
  Element element() const;
  // What fleetfft recorded, as it applies to the selection.
  const std::optional<Conventions>& conventions() const { return conventions_; }
  // The recorded lengths of the domain, or none.
  std::vector<double> box() const { return conventions_ ? conventions_->box : std::vector<double>(); }
  // Whether the selection cuts a transformed axis of a recorded spectrum, which leaves no conventions.
  bool cuts_a_spectrum() const { return cuts_a_spectrum_; }
  // Those named, and those that external links lead to.
  std::vector<std::filesystem::path> files() const;

  // Reads one of the Pieces of the field into dense host memory. A real field may be read as complex. The peak
  // is that of the stored values, before any rounding.
  Peak read(const Box& piece, Element element, void* dense) const;
  // Collective. Reads this rank's box into a plan's buffer, and returns the peak over all ranks. Refuses a field that
  // is too large, or all of it too small, for the element's precision.
  Peak read(const Layout& layout, Element element, Buffer& buffer) const;

 private:
  // The dataset of the whole value, of the real part or of the imaginary part.
  struct Part {
    explicit Part(const std::string& field);
    void read_stored(const Box& piece, void* dense) const;
    Peak read(const Box& piece, Precision precision, void* dense) const;

    FieldName name;
    Handle dataset;
    StoredType type;
    Selection selection;
  };

  void add_imaginary_part(const std::string& field);
  void load_conventions();
  Element stored_element() const;
  void require_fit(double largest, Precision precision) const;

  const Communicator& world_;
  std::vector<Part> parts_;
  std::optional<Conventions> conventions_;
  bool cuts_a_spectrum_ = false;
};

// Collective. Refuses to go on unless all ranks give the same text; `subject` is as in "the shape of u.h5".
void require_same(const Communicator& world, const std::string& subject, const std::string& text);

}  // namespace fleetfft::io
