#include "transport/mpi_wire.hpp"

#include <algorithm>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace fleetfft {
namespace {

// Open MPI defines the macro even where it lacks the support, so only the call can tell.
bool mpi_reaches_gpus() {
#ifdef MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support() != 0;
#else
  return false;
#endif
}

class MpiWire final : public Wire {
 public:
  MpiWire(const Communicator& communicator, Device& device, const std::vector<const Exchange*>& exchanges, bool staged)
      : communicator_(communicator), device_(device), piece_bytes_(static_cast<Index>(piece_limit())) {
    constexpr Index kStagingBytes = Index{32} << 20;  // each way
    constexpr Index kSmallestPiece = Index{64} << 10;
    if (staged) piece_bytes_ = std::min(piece_bytes_, std::max(kSmallestPiece, kStagingBytes / communicator.size()));
    name_ = staged ? "mpi staged through the host" : "mpi";
    Index staging_bytes = 0;
    for (const Exchange* exchange : exchanges) {
      Index bytes = 0;
      for (const auto* messages : {&exchange->sends, &exchange->receives})
        for (const Message& message : *messages) bytes += std::min(message.bytes, piece_bytes_);
      staging_bytes = std::max(staging_bytes, bytes);
      requests_.reserve(exchange->sends.size() + exchange->receives.size());
    }
    if (staged && staging_bytes > 0) staging_ = device.allocate_staging(staging_bytes);
  }

  std::string name() const override { return name_; }

  void exchange(const Exchange& exchange, const Addresses& addresses, Stream stream) override {
    const auto is_own = [&](const Message& message) { return message.peer == communicator_.rank(); };
    if (const auto own = std::find_if(exchange.sends.begin(), exchange.sends.end(), is_own);
        own != exchange.sends.end()) {
      const auto arrival = std::find_if(exchange.receives.begin(), exchange.receives.end(), is_own);
      device_.copy(addresses[arrival->location], addresses[own->location], own->bytes, stream);
    }
    for (Index start = 0; exchange_pieces(exchange, addresses, start, stream);) start += piece_bytes_;
    device_.synchronize(stream);
  }

 private:
  // Calls visit(message, bytes, memory, host) for each message that reaches past `start`. Its piece lies at `memory`,
  // and MPI sees it at `host`. Returns the staging memory that is left.
  template <class Visit>
  char* each_piece(const std::vector<Message>& messages, const Addresses& addresses, Index start, char* staging,
                   Visit visit) const {
    for (const Message& message : messages) {
      if (message.bytes <= start || message.peer == communicator_.rank()) continue;
      const int bytes = static_cast<int>(std::min(piece_bytes_, message.bytes - start));
      char* memory = addresses[message.location + start];
      visit(message, bytes, memory, staging == nullptr ? memory : staging);
      if (staging != nullptr) staging += bytes;
    }
    return staging;
  }

  // Both ends cut a message alike, so each round's sends meet their receives in the same round.
  bool exchange_pieces(const Exchange& exchange, const Addresses& addresses, Index start, Stream stream) {
    MPI_Comm handle = communicator_.handle();
    char* const leaving = staging_.get();
    char* const arriving =
        each_piece(exchange.sends, addresses, start, leaving, [&](const Message&, int bytes, char* memory, char* host) {
          if (host != memory) device_.copy(host, memory, bytes, stream);
        });
    device_.synchronize(stream);
    requests_.clear();
    each_piece(exchange.receives, addresses, start, arriving, [&](const Message& from, int bytes, char*, char* host) {
      check_mpi(MPI_Irecv(host, bytes, MPI_BYTE, from.peer, 0, handle, &requests_.emplace_back()), "MPI_Irecv");
    });
    each_piece(exchange.sends, addresses, start, leaving, [&](const Message& to, int bytes, char*, char* host) {
      check_mpi(MPI_Isend(host, bytes, MPI_BYTE, to.peer, 0, handle, &requests_.emplace_back()), "MPI_Isend");
    });
    check_mpi(MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE), "MPI_Waitall");
    each_piece(exchange.receives, addresses, start, arriving, [&](const Message&, int bytes, char* memory, char* host) {
      if (host != memory) device_.copy(memory, host, bytes, stream);
    });
    return !requests_.empty();
  }

  const Communicator& communicator_;
  Device& device_;
  Index piece_bytes_;
  std::string name_;
  std::shared_ptr<char> staging_;
  std::vector<MPI_Request> requests_;
};

}  // namespace

std::unique_ptr<Wire> make_mpi_wire(const Communicator& communicator, Device& device,
                                    const std::vector<const Exchange*>& exchanges) {
  const bool staged = device.ordinal() >= 0 && communicator.reduce_all(mpi_reaches_gpus() ? 1 : 0, MPI_MIN) == 0;
  std::unique_ptr<Wire> wire;
  communicator.agree([&] { wire = std::make_unique<MpiWire>(communicator, device, exchanges, staged); });
  return wire;
}

}  // namespace fleetfft
