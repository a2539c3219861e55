#pragma once

#include <functional>
#include <optional>
#include <string>

#include "io/conventions.hpp"
#include "io/element_type.hpp"
#include "io/output_file.hpp"
#include "transport/communicator.hpp"

namespace fleetfft::io {

// Fills dense host memory with one of the Pieces of a box.
using PieceSource = std::function<void(const Box& piece, void* dense)>;

// A new file with one field. Call create() and then write(), once each. All calls are collective, but the destructor,
// which removes an unfinished file.
class FieldWriter {
 public:
  // Refuses a name that cannot or may not be written, so construct it before any long work.
  FieldWriter(const Communicator& world, const std::string& field, const OverwriteRules& rules);

  std::string name() const { return name_.text(); }
  Element element() const { return element_; }  // once created

  // Makes the dataset, and claims its room on the disk.
  void create(const Conventions& conventions, Precision precision);
  // Writes this rank's box, which may be empty, and gives the file its name. The ranks' boxes tile the dataset.
  void write(const Box& box, const PieceSource& source);

 private:
  void write_in_turn(const Box& box, const PieceSource& source) const;
  void write_together(const Box& box, const PieceSource& source) const;

  const Communicator& world_;
  FieldName name_;
  std::optional<OutputFile> file_;  // on rank 0
  std::string temporary_path_;
  Element element_;
};

}  // namespace fleetfft::io
