#include <algorithm>
#include <cstring>
#include <list>
#include <map>
#include <mutex>
#include <random>
#include <set>
#include <sstream>
#include <utility>

#include "cuda/gpu.hpp"
#include "cuda/gpu_device.hpp"
#include "support/fail.hpp"

namespace fleetfft {
namespace {

// One rank's exported memory, and its mappings of others'. No rank may free its own before all have closed theirs.
struct Mapping {
  std::shared_ptr<Device> device;
  CUctx_st* context = nullptr;
  std::string id{};  // the same on all its ranks
  int ranks = 0;
  void* own = nullptr;
  std::vector<void*> imported{};

  void close_imports() {
    device->drain();
    const ContextScope scope(context);
    for (void* memory : std::exchange(imported, {})) cudaIpcCloseMemHandle(memory);
  }
};

// Collective. Frees the mappings, whose other ranks must all be doing the same.
void release(const Communicator& communicator, std::list<Mapping>& mappings) {
  for (Mapping& mapping : mappings) mapping.close_imports();
  communicator.barrier();
  for (const Mapping& mapping : mappings) mapping.device->release(mapping.own);
  mappings.clear();
}

// What destructors leave. The process's end frees whatever no later plan does.
struct Abandoned {
  static Abandoned& instance() {
    static auto* const abandoned = new Abandoned;  // a static plan may be destroyed after it
    return *abandoned;
  }
  std::mutex mutex;
  std::list<Mapping> mappings;
};

class IpcWire final : public PeerWire {
 public:
  IpcWire(const Communicator& communicator, const std::shared_ptr<Device>& device, Index bytes,
          const std::vector<const Exchange*>& exchanges)
      : communicator_(communicator), flags_offset_(bytes), distances_(communicator.size()) {
    Mapping& mapping = mapping_.emplace_back(Mapping{device, dynamic_cast<const GpuDevice&>(*device).context()});
    mapping.id = fmt::format("{:08x}{:08x}", std::random_device{}(), std::random_device{}());
    mapping.ranks = communicator.size();
    communicator.broadcast(mapping.id, 0);
    const ContextScope scope(mapping.context);
    try {
      std::string handle;
      communicator.agree([&] { handle = export_own(mapping); });
      const std::vector<std::string> handles = communicator.gather_all(handle);
      communicator.agree([&] { import_others(mapping, handles, exchanges); });
    } catch (const Error&) {
      release(communicator, mapping_);
      throw;
    }
  }

  ~IpcWire() override {
    const std::lock_guard lock(Abandoned::instance().mutex);
    Abandoned::instance().mappings.splice(Abandoned::instance().mappings.end(), mapping_);
  }

  std::string name() const override { return "peer"; }
  void* mapped() const override { return mapping_.front().own; }
  const std::vector<Index>& distances() const override { return distances_; }
  void close() override { release(communicator_, mapping_); }

  // Flags take constant values, which a graph can replay: the signaller sets one, and its owner waits and clears it.
  // For each pair of ranks "free" and "ready" alternate, so no flag is set again before it is cleared.
  void exchange(const Exchange& exchange, const Addresses& /*addresses*/, Stream stream) override {
    const int me = communicator_.rank();
    const bool claim = exchange.is_claim;
    operations_.clear();
    for (const Message& told : claim ? exchange.receives : exchange.sends)
      operations_.push_back(write_word(flag(told.peer, me, claim), 1));
    for (const Message& heard : claim ? exchange.sends : exchange.receives) {
      operations_.push_back(await_word(flag(me, heard.peer, claim), 1));
      operations_.push_back(write_word(flag(me, heard.peer, claim), 0));
    }
    const ContextScope scope(mapping_.front().context);
    enqueue(operations_, stream);
  }

 private:
  unsigned* flag(int owner, int signaller, bool claim) const {
    char* memory = static_cast<char*>(mapped()) + distances_[owner] + flags_offset_;
    return reinterpret_cast<unsigned*>(memory) + 2 * signaller + (claim ? 1 : 0);
  }

  // A smaller allocation could share its block, and so its handle, with others.
  std::string export_own(Mapping& mapping) const {
    constexpr Index kBlock = Index{2} << 20;
    if (const char* allowed = std::getenv("FLEETFFT_PEER"); allowed != nullptr && std::strcmp(allowed, "0") == 0)
      fail(Status::unavailable, "the peer transport is turned off by FLEETFFT_PEER=0");
    const Index flag_bytes = Index{2} * communicator_.size() * sizeof(unsigned);
    mapping.own = mapping.device->allocate(kernels::round_up(flags_offset_ + flag_bytes, kBlock));
    if (mapping.own == nullptr) fail(Status::out_of_memory, "the GPU has no room for the peer transport's buffers");
    check_cuda(cudaMemset(static_cast<char*>(mapping.own) + flags_offset_, 0, flag_bytes), "cudaMemset");
    mapping.device->synchronize(nullptr);
    cudaIpcMemHandle_t handle{};
    check_cuda(cudaIpcGetMemHandle(&handle, mapping.own), "cudaIpcGetMemHandle");
    return {handle.reserved, sizeof handle.reserved};
  }

  void import_others(Mapping& mapping, const std::vector<std::string>& handles,
                     const std::vector<const Exchange*>& exchanges) {
    std::set<int> peers;
    for (const Exchange* exchange : exchanges)
      for (const auto* messages : {&exchange->sends, &exchange->receives})
        for (const Message& message : *messages) peers.insert(message.peer);
    for (const int peer : peers) {
      cudaIpcMemHandle_t handle{};
      std::memcpy(handle.reserved, handles[peer].data(), sizeof handle.reserved);
      void* memory = nullptr;
      check_cuda(cudaIpcOpenMemHandle(&memory, handle, cudaIpcMemLazyEnablePeerAccess), "cudaIpcOpenMemHandle");
      mapping.imported.push_back(memory);
      distances_[peer] = reinterpret_cast<Index>(memory) - reinterpret_cast<Index>(mapping.own);
    }
  }

  const Communicator& communicator_;
  Index flags_offset_;
  std::vector<Index> distances_;
  std::list<Mapping> mapping_;  // one, until it is closed
  std::vector<CUstreamBatchMemOpParams> operations_;
};

}  // namespace

std::unique_ptr<PeerWire> make_peer_wire(const Communicator& communicator, const std::shared_ptr<Device>& device,
                                         Index bytes, const std::vector<const Exchange*>& exchanges) {
  return std::make_unique<IpcWire>(communicator, device, bytes, exchanges);
}

void free_abandoned_mappings(const Communicator& communicator) {
  Abandoned& abandoned = Abandoned::instance();
  std::list<Mapping> mine;
  {
    const std::lock_guard lock(abandoned.mutex);
    mine.swap(abandoned.mappings);
  }
  std::string ids;
  for (const Mapping& mapping : mine) ids += mapping.id + ' ';
  std::map<std::string, int> holders;
  for (const std::string& theirs : communicator.gather_all(ids)) {
    std::istringstream list(theirs);
    for (std::string id; list >> id;) ++holders[id];
  }
  {
    const std::lock_guard lock(abandoned.mutex);
    for (auto mapping = mine.begin(); mapping != mine.end();)
      if (const auto next = mapping++; holders[next->id] < next->ranks)
        abandoned.mappings.splice(abandoned.mappings.end(), mine, next);
  }
  if (!holders.empty()) release(communicator, mine);
}

}  // namespace fleetfft
