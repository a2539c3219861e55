// Memory on a plan's back end: the GPU's for `cuda`, the host's for `host`.
#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace fleetfft {

class Device;

// Owns uninitialised bytes, and may outlive the plan that made it. Copies finish before they return, and come after
// work on the default stream only: synchronise any other stream first.
class Buffer {
 public:
  Buffer() = default;
  Buffer(std::shared_ptr<Device> device, std::size_t bytes);

  void* data() const { return memory_.get(); }  // null where there are no bytes
  std::size_t bytes() const { return memory_ ? bytes_ : 0; }
  void upload(const void* host, std::size_t bytes, std::size_t offset = 0);
  void download(void* host, std::size_t bytes, std::size_t offset = 0) const;

 private:
  struct Release {
    std::shared_ptr<Device> device;
    void operator()(void* memory) const;
  };
  std::unique_ptr<void, Release> memory_;
  std::size_t bytes_ = 0;
};

// An array that knows its size: a Buffer, an Array, a span or a vector.
template <class T>
concept Sized = std::same_as<std::remove_cvref_t<T>, Buffer> || requires(T& array) {
  array.size();
  *array.data();
};

inline std::size_t bytes_of(const Buffer& buffer) { return buffer.bytes(); }
template <Sized T>
std::size_t bytes_of(const T& array) {
  return array.size() * sizeof *array.data();
}

// A Buffer of elements. It converts to the std::span that plans take.
template <class T>
class Array {
 public:
  explicit Array(Buffer buffer) : buffer_(std::move(buffer)) {}

  T* data() const { return static_cast<T*>(buffer_.data()); }
  std::size_t size() const { return buffer_.bytes() / sizeof(T); }
  operator std::span<T>() const { return {data(), size()}; }
  operator std::span<const T>() const { return {data(), size()}; }

  void upload(std::span<const T> host) { buffer_.upload(host.data(), host.size_bytes()); }
  std::vector<T> download() const {
    std::vector<T> host(size());
    buffer_.download(host.data(), host.size() * sizeof(T));
    return host;
  }

 private:
  Buffer buffer_;
};

}  // namespace fleetfft
