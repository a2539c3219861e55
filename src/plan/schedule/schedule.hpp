// A plan as data: what one rank does, in order, for one call. The GPU and the CPU only interpret it.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "fleetfft/options.hpp"
#include "kernels/arguments.cuh"
#include "plan/request/layouts.hpp"

namespace fleetfft {

// The buffers of a call. `factors` is a convolution's filters, `mapped` is the memory that peers store into, and
// `results` is what the host reads back.
enum class Space { input, output, workspace, input_imaginary, output_imaginary, factors, mapped, results };

// What a space becomes where the input and the output share their buffer.
inline Space in_one_buffer(Space space) {
  return space == Space::input ? Space::output : space == Space::input_imaginary ? Space::output_imaginary : space;
}

struct Location {
  Space space = Space::workspace;
  Index offset = 0;  // in bytes

  Location operator+(Index bytes) const { return {space, offset + bytes}; }
  bool operator==(const Location&) const = default;
};

// The address of each Space in one call, and what an operator's steps read besides.
struct Addresses {
  std::array<void*, 8> bases{};
  std::array<const void*, kernels::kMaxStored> stored{};
  std::array<double, kernels::kMaxParameters> parameters{};
  std::optional<double> shift{};  // in place of the one that the operator was planned with
  bool counts_modes = true;       // see kernels::FormulaArguments
  const int* slots = nullptr;     // this and the next are for listed arrays; see kernels::AddressMap
  unsigned list_stride = 0;
  Index fields = 0;  // with Signature::takes_fewer_fields: how many this call has, which is at least 1

  char* operator[](Location location) const {
    return static_cast<char*>(bases[static_cast<int>(location.space)]) + location.offset;
  }
};

// Where one side of a sweep lies. Binding turns these locations into the pointers of a kernels::AddressMap.
struct MapMemory {
  Location base;
  Location own{};        // the piece that stays on this rank
  Location nyquist{};    // the Nyquist column, if it lies apart
  Location imaginary{};  // the imaginary parts of a split array
  std::vector<kernels::Piece> pieces{};
  std::vector<int> owners{};  // if the pieces are uneven, the piece that each position belongs to
  std::vector<int> peers{};   // with direct stores, the rank in whose mapped space each piece lies
};

// What a sweep's tables depend on besides its recipe.
struct TableNeeds {
  Index root_order = 0;  // the length of the whole DFT, whose roots of unity twiddle a four-step FFT's factors
  // The factors of Bluestein's padded length, which set the order of the chirp's spectrum.
  std::vector<int> bluestein_factors{};
};

using RecipeWords = std::array<int, sizeof(kernels::PassRecipe) / sizeof(int)>;

// A batch of cuFFT's transforms, repeated over consecutive parts of an array.
struct CufftCall {
  bool real = false;
  bool inverse = false;
  std::vector<long long> lengths{};
  std::array<Index, 2> rows{};  // by side: the length of a row, with any padding
  Index stride = 1;             // from one point to the next; above 1, the batch's transforms lie side by side
  Index batch = 1;
  Index repeats = 1;
};

// The streams of a call. Besides the caller's, there is one for the passes that store chunks to peers, and one for the
// chunks of messages. Those two go ahead of the caller's. They start with the call, and are joined at its end.
enum class Queue { caller, senders, messages };
inline constexpr int kQueues = 3;
inline constexpr int kNoStep = -1;

// Each stream runs its steps in the order of the schedule.
struct Order {
  Queue queue = Queue::caller;
  std::vector<int> after{};  // the steps of other streams that this one waits for
};

struct OpChain;

// One launch. The pointers in `arguments` are null until an executor binds them.
struct Pass {
  std::string name;
  kernels::PassRecipe recipe;
  kernels::PassArguments arguments;
  std::array<std::array<MapMemory, 2>, 2> memory;  // by sweep, then side
  std::array<TableNeeds, 2> tables;
  std::shared_ptr<const OpChain> op;
  Location interface_planes{};  // of a tridiagonal solve in parts
  CufftCall cufft;              // used in place of the recipe if the kind is `cufft`
  Index remote_bytes = 0;       // that it stores straight into other ranks' memory
  int stage = 0;                // the number of passes before it; the chunks of one pass share it
  Index most_fields = 0;        // with Signature::takes_fewer_fields: how many its lines were counted for
  Order order{};
};

// A box of the global array that goes to or comes from one rank.
struct Message {
  int peer = 0;
  Box box;
  Location location;  // of its first point
  Index bytes = 0;
  Strides strides{};  // they leave no gaps, except with direct stores
};

// One exchange, or one chunk of it. At most one message goes each way between two ranks, and none is empty.
//
// With direct stores, the pass before has already moved the messages, and a send's location is in its receiver's mapped
// space. What is left is signals. A "claim" comes before that pass, lists all of its messages, and waits until their
// buffers are free. After the pass, a rank tells the receivers of its sends, and waits to be told of its receives. A
// chunk does those two in separate steps.
struct Exchange {
  std::string name;
  std::vector<Message> sends{};
  std::vector<Message> receives{};
  Transport transport = Transport::mpi;
  bool is_claim = false;
  bool only_tells = false;  // so it never waits for another rank
  int flag = 0;             // with direct stores: it numbers the call's chunks, and a claim has its first chunk's
  int stage = 0;            // the stage of the pass that feeds it
  Order order{};
};

using Step = std::variant<Pass, Exchange>;

inline const Order& order_of(const Step& step) {
  return std::visit([](const auto& work) -> const Order& { return work.order; }, step);
}

inline const std::string& name_of(const Step& step) {
  return std::visit([](const auto& work) -> const std::string& { return work.name; }, step);
}

// What one call takes and gives.
struct Signature {
  std::array<CallerArray, 2> arrays{};  // by side: the input and the output
  bool in_place = false;                // the two may be one buffer
  bool overwrite_input = false;
  bool takes_fewer_fields = false;  // a call may leave out the last fields, and its arrays are then shorter

  // Whether anything but the last store may write the output.
  bool lends_output() const { return !arrays[1].adds && !arrays[1].listed && !takes_fewer_fields; }

  Index bytes() const { return arrays[0].all_bytes() + (in_place ? 0 : arrays[1].all_bytes()); }
};

struct Schedule {
  std::string name;  // "forward transform"; empty for a call that was not asked for
  Signature signature;
  std::vector<Step> steps;
  Index workspace_bytes = 0;
  Index mapped_bytes = 0;  // the same on every rank
  Traffic traffic;
  bool is_within_budget = true;  // the workspace and the mapped space are no more than overlap may take
};

}  // namespace fleetfft
