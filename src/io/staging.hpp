#pragma once

#include <cstddef>
#include <vector>

#include "fleetfft/array.hpp"
#include "fleetfft/layout.hpp"

namespace fleetfft::io {

// Moves Pieces of a layout's box between dense host memory and a plan's buffer, whose rows may be padded. A piece takes
// one copy however many rows it has, so an upload also overwrites the padding between them.
class Staging {
 public:
  Staging(Buffer& buffer, const Layout& layout, std::size_t element_bytes)
      : buffer_(buffer), layout_(layout), element_bytes_(element_bytes) {}

  void upload(const Box& piece, const void* dense);
  void download(const Box& piece, void* dense);

 private:
  std::size_t first_byte(const Box& piece) const;
  std::size_t spanned_bytes(const Box& piece) const;
  template <class Copy>
  void for_each_run(const Box& piece, Copy copy) const;

  Buffer& buffer_;
  Layout layout_;
  std::size_t element_bytes_;
  std::vector<std::byte> padded_;
};

}  // namespace fleetfft::io
