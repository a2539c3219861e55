#pragma once

#include "geometry/box.hpp"
#include "streaming/staging.hpp"
#include "transport/communicator.hpp"

namespace fleetfft {

// This rank's box of a distributed array in host memory. It may hold several fields, and be too large for the GPU.
class HostArray {
 public:
  // Collective.
  HostArray(const Communicator& world, const Layout& layout, ElementType element);

  const Layout& layout() const { return layout_; }
  void* data() const { return buffer_.data(); }
  Region region() const { return {*staging_, buffer_, layout_, element_}; }

  // Collective. load() copies from this array to the slab, and store() copies back. The slab's box must lie within this
  // array's.
  void load(const Region& slab) const;
  void store(const Region& slab);

  // Collective. Redistributes the points among the ranks, unless they already have the wanted layout.
  void rearrange(const Layout& wanted);
  // Collective. Copies the points of all ranks' `source` that lie in this array's box, once they are moved by `shift`.
  void take(const HostArray& source, const Extents& shift = {});
  void clear();

 private:
  void copy_out(const Box& piece, void* dense) const;
  void copy_in(const Box& piece, const void* dense);

  const Communicator* world_;
  Layout layout_;
  ElementType element_;
  std::unique_ptr<Staging> staging_;
  Buffer buffer_;
};

}  // namespace fleetfft
