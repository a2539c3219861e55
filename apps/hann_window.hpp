#pragma once

#include <vector>

#include "io/field_reader.hpp"
#include "io/lookahead.hpp"

namespace fleetfft {

// Collective, and reads the field once. Returns what prepares its pieces, as `element`, for a transform along `axes`
// over which it is not periodic: the mean over those axes is removed, and the rest multiplied by a Hann window whose
// mean square is 1.
io::PieceSource hann_window(const Communicator& world, const io::FieldReader& field, const std::vector<int>& axes,
                            io::Element element);

}  // namespace fleetfft
