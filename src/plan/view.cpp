#include "plan/view.hpp"

namespace fleetfft {

Strides View::port_strides() const {
  if (memory.pieces.empty()) return array.strides;
  Extents extents = extents_of(array.box);
  extents[cut_axis] = 1;
  return dense_strides(extents);
}

View View::part(const Box& box) const {
  View view = *this;
  view.array.box = box;
  const Index elements = offset_in(array.box, port_strides(), box);
  for (kernels::Piece& piece : view.memory.pieces) piece.origin += elements * piece.points;
  if (memory.pieces.empty()) {
    view.memory.base = memory.base + elements * array.element_bytes();
    view.memory.imaginary = memory.imaginary + elements * array.element_bytes();
  }
  return view;
}

}  // namespace fleetfft
