#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>

#include "fleetfft/plan.hpp"
#include "io/element_type.hpp"

namespace fleetfft::io {

struct Region;

// Moves Pieces of a region between dense host memory and a device, through pinned memory. Threads that call it at once
// have a stream each. A piece takes one copy however many rows it has, so an upload also overwrites the padding between
// them.
class Staging {
 public:
  explicit Staging(std::shared_ptr<Device> device) : device_(std::move(device)) {}

  void upload(const Region& region, const Box& piece, const void* dense);
  void download(const Region& region, const Box& piece, void* dense);

 private:
  struct Lane {
    std::shared_ptr<char> pinned;
    std::size_t bytes = 0;
    std::shared_ptr<CUstream_st> stream;
  };

  template <class Move>
  void for_each_span(const Region& region, const Box& piece, Move move);
  void copy_now(const Lane& lane, void* to, const void* from, std::size_t bytes) const;

  std::shared_ptr<Device> device_;
  std::mutex mutex_;
  std::list<Lane> idle_lanes_;
};

// A box of an array in a plan's buffer. Its rows may be padded, and any one of its axes may be outermost in memory.
struct Region {
  Staging& staging;
  const Buffer& buffer;
  Layout layout;
  Element element;

  Region as(const Layout& other) const { return {staging, buffer, other, element}; }
  void upload(const Box& piece, const void* dense) const { staging.upload(*this, piece, dense); }
  void download(const Box& piece, void* dense) const { staging.download(*this, piece, dense); }
};

}  // namespace fleetfft::io
