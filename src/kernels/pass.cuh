// Which tile each ticket of a pass stands for, and what it waits for.
//
// With two sweeps, the second follows the first closely enough to find its data in L2. Blocks draw tickets in order,
// and a tile only waits for tiles with lower tickets, so the lowest unfinished ticket can always proceed.
#pragma once

#include "ports.cuh"

namespace fleetfft::kernels {

// The counters are the next ticket, then the finished tiles of each group and sweep. Nothing resets them: they start at
// zero and wrap after two launches, and a ticket tells which of the two this is. So a graph can replay a launch.
constexpr unsigned counter_count(const Interleaving& order) { return 1 + 2 * order.groups; }
constexpr unsigned last_ticket(const PassArguments& arguments) { return 2 * arguments.tiles - 1; }

struct Signal {
  unsigned* counter;  // null for none
  unsigned value;
};

struct Task {
  int sweep;
  Tile tile;
  Signal awaited;  // the counter must first equal the value
  Signal posted;   // the counter then rises by one, and wraps to zero from the value
};

constexpr unsigned chunks_a_line(const SweepRecipe& recipe) {
  return recipe.operation == Operation::pointwise ? divide_up(recipe.fold_items(kIn), recipe.points) : 1;
}

KERNEL_INLINE Tile lone_tile(const SweepRecipe& recipe, const SweepArguments& arguments, unsigned ticket) {
  const unsigned chunks = chunks_a_line(recipe);
  return {ticket / chunks * recipe.lines, arguments.lines, ticket % chunks * recipe.points, {}};
}

KERNEL_INLINE Task interleaved_task(const PassRecipe& recipe, const PassArguments& arguments, unsigned ticket) {
  const Interleaving& order = arguments.order;
  const bool wrapping = ticket >= arguments.tiles;
  if (wrapping) ticket -= arguments.tiles;
  Task task{};

  // After the lead, the second sweep's tiles are spread evenly among the first's.
  unsigned number = ticket;
  if (ticket >= order.lead) {
    const unsigned share = order.group_tiles[1].value;
    const unsigned periods = order.period.quotient(ticket - order.lead);
    const unsigned phase = ticket - order.lead - periods * order.period.value;
    const unsigned before = order.period.quotient(phase * share);
    const unsigned second_tiles = periods * share + before;
    const unsigned all_first_tiles = order.groups * order.group_tiles[0].value;
    number = ticket - second_tiles;
    if (number >= all_first_tiles) {
      task.sweep = 1;
      number = ticket - all_first_tiles;
    } else if (order.period.quotient((phase + 1) * share) > before) {
      task.sweep = 1;
      number = second_tiles;
    }
  }

  const bool second = task.sweep == 1;
  const Divisor& tiles = order.group_tiles[task.sweep];
  const unsigned group = tiles.quotient(number);
  const unsigned group_lines = order.group_lines[task.sweep];
  const unsigned start = group * group_lines;
  const unsigned left = arguments.sweeps[task.sweep].lines - start;
  task.tile.first_line =
      start + (number - group * tiles.value) * (second ? recipe.sweeps[1].lines : recipe.sweeps[0].lines);
  task.tile.end_line = start + (left < group_lines ? left : group_lines);

  unsigned* const progress = arguments.counters + 1 + 2 * Offset{group};
  if (!second || recipe.ring != 0) task.posted = {progress + task.sweep, 2 * tiles.value - 1};
  if (second) task.awaited = {progress, wrapping ? 0 : order.group_tiles[0].value};
  if (recipe.ring != 0) {
    const unsigned shift = 0U - order.slots.quotient(group) * order.slots.value * group_lines;
    task.tile.shifts[kIn] = second ? shift : 0;
    task.tile.shifts[kOut] = second ? 0 : shift;
    if (!second && group >= order.slots.value)
      task.awaited = {progress - 2 * Offset{order.slots.value} + 1, wrapping ? 0 : order.group_tiles[1].value};
  }
  return task;
}

}  // namespace fleetfft::kernels
