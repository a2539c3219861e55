#include "streaming/host_array.hpp"

#include <algorithm>
#include <cstring>

#include "host/host_device.hpp"
#include "streaming/layout_axes.hpp"
#include "streaming/pieces.hpp"
#include "streaming/strided_copy.hpp"

namespace fleetfft {
namespace {

// The layout with its fields as an extra first axis, so that one Box can span them. All pieces in this file use these
// axes.
Layout unfolded(const Layout& layout) { return layout.fields == 1 ? layout : with_field_axis(layout, 0); }

bool lie_alike(const Layout& a, const Layout& b) {
  if (a.box.points() == 0 || b.box.points() == 0) return a.box.points() == b.box.points();
  for (int axis = 0; axis < kMaxAxes; ++axis)
    if (a.box[axis] != b.box[axis] || (a.box[axis].size() > 1 && a.strides[axis] != b.strides[axis])) return false;
  return a.origin == b.origin;
}

}  // namespace

HostArray::HostArray(const Communicator& world, const Layout& layout, ElementType element)
    : world_(&world), layout_(layout), element_(element), staging_(std::make_unique<Staging>(make_host_device())) {
  const Layout all = unfolded(layout);
  const Index elements = all.origin + span_of(extents_of(all.box), strides_of(all));
  world.agree([&] { buffer_ = Buffer(make_host_device(), elements * element.bytes()); });
}

void HostArray::copy_out(const Box& piece, void* dense) const {
  const Region all = region().as(unfolded(layout_));
  strided_copy(dense, dense_strides(extents_of(piece)), all.address_of(piece), strides_of(all.layout),
               extents_of(piece), element_.bytes());
}

void HostArray::copy_in(const Box& piece, const void* dense) {
  const Region all = region().as(unfolded(layout_));
  strided_copy(all.address_of(piece), strides_of(all.layout), dense, dense_strides(extents_of(piece)),
               extents_of(piece), element_.bytes());
}

void HostArray::load(const Region& slab) const {
  const Region all = slab.as(unfolded(slab.layout));
  world_->agree([&] {
    for_each_piece(all.layout.box, element_.bytes(), [&](const Box& piece, void* dense) {
      copy_out(piece, dense);
      all.upload(piece, dense);
    });
  });
}

void HostArray::store(const Region& slab) {
  const Region all = slab.as(unfolded(slab.layout));
  world_->agree([&] {
    for_each_piece(all.layout.box, element_.bytes(), [&](const Box& piece, void* dense) {
      all.download(piece, dense);
      copy_in(piece, dense);
    });
  });
}

void HostArray::clear() { std::fill_n(static_cast<char*>(data()), buffer_.bytes(), 0); }

void HostArray::rearrange(const Layout& wanted) {
  if (world_->reduce_all(lie_alike(unfolded(layout_), unfolded(wanted)) ? 1 : 0, MPI_MIN) != 0) return;
  HostArray moved(*world_, wanted, element_);
  moved.take(*this);
  *this = std::move(moved);
}

// A plan's redistribution would also buffer everything sent and received. This buffers only one piece of each.
void HostArray::take(const HostArray& source, const Extents& shift) {
  const Communicator& world = *world_;
  const auto shifted = [&](Box box, Index sign) {
    for (int axis = 0; axis < kMaxAxes; ++axis)
      box[axis] = {box[axis].begin + sign * shift[axis], box[axis].end + sign * shift[axis]};
    return box;
  };
  const std::vector<Box> before = world.gather_values(shifted(unfolded(source.layout_).box, 1));
  const std::vector<Box> after = world.gather_values(unfolded(layout_).box);
  std::vector<char> sent(std::max(Pieces::usual_bytes(), element_.bytes()));
  std::vector<char> received(sent.size());
  for (int distance = 0; distance < world.size(); ++distance) {
    const int to = (world.rank() + distance) % world.size();
    const int from = (world.rank() + world.size() - distance) % world.size();
    const Pieces outgoing(intersect(before[world.rank()], after[to]), element_.bytes());
    const Pieces incoming(intersect(before[from], after[world.rank()]), element_.bytes());
    for (Index index = 0; index < std::max(outgoing.count(), incoming.count()); ++index) {
      const bool sends = index < outgoing.count();
      const bool receives = index < incoming.count();
      if (sends) source.copy_out(shifted(outgoing[index], -1), sent.data());
      const auto sent_bytes = static_cast<int>(sends ? outgoing[index].points() * element_.bytes() : 0);
      check_mpi(MPI_Sendrecv(sent.data(), sent_bytes, MPI_BYTE, sends ? to : MPI_PROC_NULL, 0, received.data(),
                             static_cast<int>(received.size()), MPI_BYTE, receives ? from : MPI_PROC_NULL, 0,
                             world.handle(), MPI_STATUS_IGNORE),
                "MPI_Sendrecv");
      if (receives) copy_in(incoming[index], received.data());
    }
  }
}

}  // namespace fleetfft
