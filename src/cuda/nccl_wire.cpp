#include "cuda/gpu.hpp"
#include "cuda/nccl_communicator.hpp"

namespace fleetfft {
namespace {

class NcclWire final : public Wire {
 public:
  NcclWire(const Communicator& communicator, std::shared_ptr<NcclCommunicator> nccl)
      : communicator_(communicator), nccl_(std::move(nccl)) {}

  std::string name() const override { return "nccl"; }

  void exchange(const Exchange& exchange, const Addresses& addresses, Stream stream) override {
    const ContextScope scope(nccl_->context);
    const std::lock_guard lock(nccl_->mutex);
#if NCCL_VERSION_CODE >= NCCL_VERSION(2, 28, 3)
    if (exchange.is_all_to_all)
      return check_nccl(ncclAlltoAll(addresses[exchange.sends[0].location], addresses[exchange.receives[0].location],
                                     exchange.sends[0].bytes, ncclChar, nccl_->handle, stream),
                        "ncclAlltoAll");
#endif
    // NCCL keeps the first error inside a group for ncclGroupEnd, which must be called in any case.
    check_nccl(ncclGroupStart(), "ncclGroupStart");
    for (const Message& from : exchange.receives)
      ncclRecv(addresses[from.location], from.bytes, ncclChar, from.peer, nccl_->handle, stream);
    for (const Message& to : exchange.sends)
      ncclSend(addresses[to.location], to.bytes, ncclChar, to.peer, nccl_->handle, stream);
    check_nccl(ncclGroupEnd(), "ncclGroupEnd");
  }

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    const ContextScope scope(nccl_->context);
    void* memory = nullptr;
    void* registration = nullptr;
    if (ncclMemAlloc(&memory, bytes) != ncclSuccess) return nullptr;
    const bool registered = ncclCommRegister(nccl_->handle, memory, bytes, &registration) == ncclSuccess;
    const std::shared_ptr<void> owner(memory, [nccl = nccl_, registration](void* owned) {
      const ContextScope freeing(nccl->context);
      cudaDeviceSynchronize();  // as cudaFree would
      if (registration != nullptr && nccl->handle != nullptr) ncclCommDeregister(nccl->handle, registration);
      ncclMemFree(owned);
    });
    return registered ? owner : nullptr;
  }

  void close() override { NcclCommunicator::close(std::move(nccl_), communicator_); }

 private:
  const Communicator& communicator_;
  std::shared_ptr<NcclCommunicator> nccl_;
};

// The same calls and peers, a byte each way.
Exchange rehearsal_of(Exchange exchange, int ranks) {
  for (Message& message : exchange.sends) message = {message.peer, {}, {Space::workspace, message.peer}, 1};
  for (Message& message : exchange.receives) message = {message.peer, {}, {Space::workspace, ranks + message.peer}, 1};
  return exchange;
}

}  // namespace

std::unique_ptr<Wire> make_nccl_wire(const Communicator& communicator, MPI_Comm parent,
                                     const std::shared_ptr<Device>& device,
                                     const std::vector<const Exchange*>& exchanges) {
  auto wire = std::make_unique<NcclWire>(
      communicator, NcclCommunicator::of(parent, communicator, dynamic_cast<const GpuDevice&>(*device)));
  // NCCL connects two ranks at their first message, which allocates and blocks the host.
  Buffer bytes;
  communicator.agree([&] { bytes = Buffer(device, 2 * static_cast<std::size_t>(communicator.size())); });
  communicator.agree([&] {
    for (const Exchange* exchange : exchanges)
      wire->exchange(rehearsal_of(*exchange, communicator.size()), {{nullptr, nullptr, bytes.data()}}, nullptr);
    device->synchronize(nullptr);
  });
  return wire;
}

}  // namespace fleetfft
