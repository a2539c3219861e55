// A plan as data: what one rank does, in order, for one direction. Executors only interpret it.
#pragma once

#include <array>
#include <string>
#include <variant>
#include <vector>

#include "fleetfft/options.hpp"
#include "geometry/box.hpp"
#include "kernels/arguments.cuh"

namespace fleetfft {

enum class Space { input, output, workspace, input_imaginary, output_imaginary, filter };

struct Location {
  Space space = Space::workspace;
  Index offset = 0;  // in bytes

  Location operator+(Index bytes) const { return {space, offset + bytes}; }
  bool operator==(const Location&) const = default;
};

// The memory of one call.
struct Addresses {
  std::array<void*, 6> bases{};

  char* operator[](Location location) const {
    return static_cast<char*>(bases[static_cast<int>(location.space)]) + location.offset;
  }
};

// What becomes a kernels::Port's pointers.
struct PortMemory {
  Location base;
  Location own{};
  Location imaginary{};  // of split elements
  std::vector<kernels::Piece> pieces{};
};

// What a sweep's tables depend on besides its recipe.
struct TableNeeds {
  Index root_order = 0;                  // of the twiddles between digits
  std::vector<int> bluestein_factors{};  // of its length; the chirp's spectrum lies in the order that they leave
};

using RecipeWords = std::array<int, sizeof(kernels::PassRecipe) / sizeof(int)>;

// One launch. The pointers in `arguments` are null until an executor binds them.
struct Pass {
  std::string name;
  kernels::PassRecipe recipe;
  kernels::PassArguments arguments;
  std::array<std::array<PortMemory, 2>, 2> memory;  // by sweep, then side
  std::array<TableNeeds, 2> tables;
};

// A box of the global array, in C order with no gaps.
struct Message {
  int peer = 0;
  Box box;
  Location location;
  Index bytes = 0;
};

// At most one message goes each way between two ranks. None is empty, and none goes from a rank to itself.
struct Exchange {
  std::string name;
  std::vector<Message> sends;
  std::vector<Message> receives;
};

using Step = std::variant<Pass, Exchange>;

struct Schedule {
  std::vector<Step> steps;
  Index workspace_bytes = 0;
  Traffic traffic;
};

}  // namespace fleetfft
