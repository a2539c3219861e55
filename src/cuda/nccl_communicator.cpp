#include "cuda/nccl_communicator.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "support/fail.hpp"

namespace fleetfft {
namespace {

using Shared = std::shared_ptr<NcclCommunicator>;
using Loan = std::weak_ptr<NcclCommunicator>;

// Holds every live communicator in the order of creation, which is a safe order in which to destroy them.
class Registry {
 public:
  static Registry& instance() {
    static Registry registry;
    return registry;
  }

  Shared cached_with(MPI_Comm parent) const {
    void* value = nullptr;
    int found = 0;
    check_mpi(MPI_Comm_get_attr(parent, cache_key_, &value, &found), "MPI_Comm_get_attr");
    if (found != 0) return *static_cast<Shared*>(value);
    check_mpi(MPI_Comm_get_attr(parent, loan_key_, &value, &found), "MPI_Comm_get_attr");
    return found != 0 ? static_cast<Loan*>(value)->lock() : nullptr;
  }

  // A plan's own communicator is the parent of its operators.
  Shared lend_to(const Communicator& communicator, Shared nccl) const {
    check_mpi(MPI_Comm_set_attr(communicator.handle(), loan_key_, new Loan(nccl)), "MPI_Comm_set_attr");
    return nccl;
  }

  void add(const Shared& nccl) {
    const std::lock_guard lock(mutex_);
    live_.push_back(nccl);
  }

  void cache_with(MPI_Comm parent, const Shared& nccl) const {
    check_mpi(MPI_Comm_set_attr(parent, cache_key_, new Shared(nccl)), "MPI_Comm_set_attr");
  }

  // The registry's reference and the caller's.
  static bool is_last(const Shared& nccl) { return nccl.use_count() <= 2; }

  void destroy(const Shared& nccl) {
    if (nccl->handle != nullptr) {
      const ContextScope scope(nccl->context);
      ncclCommDestroy(std::exchange(nccl->handle, nullptr));
    }
    const std::lock_guard lock(mutex_);
    std::erase(live_, nccl);
  }

 private:
  // MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while MPI still works.
  Registry() {
    int finalize_key = MPI_KEYVAL_INVALID;
    check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_free, &cache_key_, nullptr), "MPI_Comm_create_keyval");
    check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, end_loan, &loan_key_, nullptr), "MPI_Comm_create_keyval");
    check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &finalize_key, nullptr),
              "MPI_Comm_create_keyval");
    check_mpi(MPI_Comm_set_attr(MPI_COMM_SELF, finalize_key, nullptr), "MPI_Comm_set_attr");
  }

  static int on_free(MPI_Comm /*parent*/, int /*key*/, void* value, void* /*state*/) {
    const std::unique_ptr<Shared> cached(static_cast<Shared*>(value));
    if (is_last(*cached)) instance().destroy(*cached);
    return MPI_SUCCESS;
  }

  static int end_loan(MPI_Comm /*own*/, int /*key*/, void* value, void* /*state*/) {
    delete static_cast<Loan*>(value);
    return MPI_SUCCESS;
  }

  static int on_finalize(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*state*/) {
    while (!instance().live_.empty()) instance().destroy(Shared(instance().live_.front()));
    return MPI_SUCCESS;
  }

  int cache_key_ = MPI_KEYVAL_INVALID;
  int loan_key_ = MPI_KEYVAL_INVALID;
  std::mutex mutex_;
  std::vector<Shared> live_;
};

}  // namespace

void check_nccl(ncclResult_t status, const char* call) {
  if (status != ncclSuccess)
    fail(Status::failure, "{} failed: {}. {}", call, ncclGetErrorString(status), ncclGetLastError(nullptr));
}

Shared NcclCommunicator::of(MPI_Comm parent, const Communicator& communicator, const GpuDevice& gpu) {
  Registry& registry = Registry::instance();
  Shared nccl = registry.cached_with(parent);
  const bool usable = nccl && nccl->context == gpu.context();
  if (communicator.reduce_all(usable ? 1 : 0, MPI_MIN) == 1) return registry.lend_to(communicator, nccl);

  const ContextScope scope(gpu.context());
  ncclUniqueId id{};
  communicator.agree([&] {
    if (communicator.rank() == 0) check_nccl(ncclGetUniqueId(&id), "ncclGetUniqueId");
  });
  std::string bytes(id.internal, sizeof id.internal);
  communicator.broadcast(bytes, 0);
  std::memcpy(id.internal, bytes.data(), sizeof id.internal);

  nccl = std::make_shared<NcclCommunicator>();
  nccl->context = gpu.context();
  try {
    communicator.agree([&] {
      check_nccl(ncclCommInitRank(&nccl->handle, communicator.size(), id, communicator.rank()), "ncclCommInitRank");
    });
  } catch (const Error&) {
    if (nccl->handle != nullptr) ncclCommAbort(nccl->handle);
    throw;
  }
  registry.add(nccl);
  registry.cache_with(parent, nccl);
  return registry.lend_to(communicator, nccl);
}

void NcclCommunicator::close(Shared reference, const Communicator& communicator) {
  if (communicator.reduce_all(Registry::is_last(reference) ? 1 : 0, MPI_MIN) == 1)
    Registry::instance().destroy(reference);
  reference.reset();
}

}  // namespace fleetfft
