#pragma once

#include <unistd.h>

#include <cstddef>
#include <string>
#include <utility>

namespace fleetfft::io {

// A file open for reading, from any number of threads.
class Descriptor {
 public:
  explicit Descriptor(std::string path);
  Descriptor(Descriptor&& other) noexcept : path_(std::move(other.path_)), number_(std::exchange(other.number_, -1)) {}
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  void read(std::size_t offset, std::size_t bytes, void* to) const;

 private:
  std::string path_;
  int number_;
};

}  // namespace fleetfft::io
