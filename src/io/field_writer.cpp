#include "io/field_writer.hpp"

#include <unistd.h>

#include <vector>

#include "io/pieces.hpp"
#include "support/fail.hpp"

namespace fleetfft::io {
namespace {

// The dataset of an unfinished file, open for writing. With the MPI-IO driver, every call is collective.
class OpenDataset {
 public:
  OpenDataset(const std::string& path, const FieldName& name, Element element, hid_t access)
      : action_("write " + name.text()),
        file_(H5Fopen(path.c_str(), H5F_ACC_RDWR, access), action_),
        dataset_(H5Dopen2(file_, name.dataset.c_str(), H5P_DEFAULT), action_),
        type_(make_memory_type(element)) {}

  void write(const Box& piece, const void* dense, hid_t transfer) const {
    Hyperslab slab;
    const auto axes = static_cast<int>(shape_of_dataset(dataset_).size());
    for (int axis = 0; axis < axes; ++axis) {
      slab.start.push_back(piece[axis].begin);
      slab.step.push_back(1);
      slab.count.push_back(piece[axis].size());
    }
    check_hdf5(H5Dwrite(dataset_, type_, slab.memory_space(), slab.file_space(dataset_), transfer, dense), action_);
  }

  // A rank's part in a collective write to which it adds nothing.
  void write_nothing(hid_t transfer) const {
    const Handle space(H5Dget_space(dataset_), action_);
    check_hdf5(H5Sselect_none(space), action_);
    const char unread = 0;
    check_hdf5(H5Dwrite(dataset_, type_, space, space, transfer, &unread), action_);
  }

  void close() {
    dataset_.close(action_);
    file_.close(action_);
  }

 private:
  std::string action_;
  Handle file_;
  Handle dataset_;
  Handle type_;
};

void create_dataset(const std::string& path, const FieldName& name, const Conventions& conventions, Element element) {
  const std::string action = "create " + name.text();
  const Handle links(H5Pcreate(H5P_LINK_CREATE), action);
  check_hdf5(H5Pset_create_intermediate_group(links, 1), action);
  // With its room allocated now, writing the dataset changes no metadata.
  const Handle storage(H5Pcreate(H5P_DATASET_CREATE), action);
  check_hdf5(H5Pset_alloc_time(storage, H5D_ALLOC_TIME_EARLY), action);
  check_hdf5(H5Pset_fill_time(storage, H5D_FILL_TIME_NEVER), action);
  check_hdf5(H5Pset_obj_track_times(storage, false), action);  // the same values make the same file

  Handle file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), action);
  Handle dataset(H5Dcreate2(file, name.dataset.c_str(), make_memory_type(element),
                            make_space(conventions.stored_shape()), links, storage, H5P_DEFAULT),
                 action);
  write_conventions(dataset, conventions);
  dataset.close(action);
  file.close(action);
}

}  // namespace

FieldWriter::FieldWriter(const Communicator& world, const std::string& field, const OverwriteRules& rules)
    : world_(world) {
  world.agree([&] {
    name_ = parse_field_name(field);
    if (name_.selection) refuse("the output {} has a selection, but an output is a whole new file", field);
    if (name_.dataset.empty()) name_.dataset = "/field";
    if (world.rank() == 0) temporary_path_ = file_.emplace(name_, rules).temporary_path();
  });
  world.broadcast(temporary_path_, 0);
}

void FieldWriter::create(const Conventions& conventions, Precision precision) {
  element_ = {conventions.stored_domain(), precision};
  world_.agree([&] {
    if (!file_) return;
    file_->require_space(require_addressable(conventions.stored_shape(), element_, name()));
    create_dataset(temporary_path_, name_, conventions, element_);
    file_->reserve_blocks();
  });
  world_.agree([&] {
    if (access(temporary_path_.c_str(), W_OK) != 0)
      refuse("{} is out of this rank's reach; write to a file system that all ranks share", name_.file.string());
  });
}

void FieldWriter::write(const Box& box, const PieceSource& source) {
  if (world_.size() == 1)
    write_in_turn(box, source);
  else
    write_together(box, source);
  world_.agree([&] {
    if (file_) file_->publish();
  });
}

void FieldWriter::write_in_turn(const Box& box, const PieceSource& source) const {
  for (int turn = 0; turn < world_.size(); ++turn) {
    world_.agree([&] {
      if (turn != world_.rank()) return;
      OpenDataset dataset(temporary_path_, name_, element_, H5P_DEFAULT);
      const Pieces pieces(box, element_.bytes());
      std::vector<std::byte> dense;
      for (Index index = 0; index < pieces.count(); ++index) {
        dense.resize(pieces[index].points() * element_.bytes());
        source(pieces[index], dense.data());
        dataset.write(pieces[index], dense.data(), H5P_DEFAULT);
      }
      dataset.close();
    });
  }
}

#ifdef H5_HAVE_PARALLEL

void FieldWriter::write_together(const Box& box, const PieceSource& source) const {
  const std::string action = "set up MPI-IO";
  const Handle access(H5Pcreate(H5P_FILE_ACCESS), action);
  check_hdf5(H5Pset_fapl_mpio(access, world_.handle(), MPI_INFO_NULL), action);
  const Handle transfer(H5Pcreate(H5P_DATASET_XFER), action);
  check_hdf5(H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE), action);

  // Each collective call has an agreement to itself, so that no rank enters one that another has skipped by throwing.
  std::optional<OpenDataset> dataset;
  world_.agree([&] { dataset.emplace(temporary_path_, name_, element_, access); });
  const Pieces pieces(box, element_.bytes());
  const auto calls = static_cast<Index>(world_.reduce_all(static_cast<double>(pieces.count()), MPI_MAX));
  std::vector<std::byte> dense;
  for (Index index = 0; index < calls; ++index) {
    const bool has_piece = index < pieces.count();
    world_.agree([&] {
      if (!has_piece) return;
      dense.resize(pieces[index].points() * element_.bytes());
      source(pieces[index], dense.data());
    });
    world_.agree(
        [&] { has_piece ? dataset->write(pieces[index], dense.data(), transfer) : dataset->write_nothing(transfer); });
  }
  world_.agree([&] { dataset->close(); });
}

#else

// Serial HDF5 rewrites the bytes between a piece's rows, so two writers at once would undo each other's work.
void FieldWriter::write_together(const Box& box, const PieceSource& source) const { write_in_turn(box, source); }

#endif

}  // namespace fleetfft::io
