// Load and store maps. Layout, packing for an exchange and scaling all happen here.
#pragma once

#include "arguments.cuh"

namespace fleetfft::kernels {

// The lines that one block transforms.
struct Tile {
  unsigned first_line;
  unsigned end_line;     // lines from here on do not exist
  unsigned first_point;  // of a copy's chunk
  unsigned shifts[2];    // added to the line number on each side, to turn the ring
};

// Where a line lies in a port.
struct Line {
  Offset offset = 0;
  Offset outer = 0;  // with pieces: the outer loops' part, for each point of a piece
};

KERNEL_INLINE Line find_line(const SweepRecipe& recipe, const SweepArguments& arguments, Side side, unsigned number) {
  Line line;
  UNROLL
  for (int loop = recipe.loops - 1; loop >= 0; --loop) {
    const unsigned rest = loop == 0 ? 0 : arguments.counts[loop].quotient(number);
    const Offset step = (number - rest * arguments.counts[loop].value) * arguments.ports[side].strides[loop];
    (loop < recipe.ports[side].outer_loops ? line.outer : line.offset) += step;
    number = rest;
  }
  return line;
}

// Rank p's piece starts at point ceil(p * length / pieces).
KERNEL_INLINE unsigned piece_of(const PortRecipe& port, unsigned point) {
  if (static_cast<Offset>(port.length) * port.pieces >> 32 == 0) return point * port.pieces / port.length;
  return static_cast<Offset>(point) * port.pieces / port.length;
}

// Block supplies the machine: the recipe, threads, barriers, shared memory and memory accesses.
template <class Block>
struct Ports : Block {
  using Block::recipe;
  using T = typename Block::Real;
  using Value = Complex<T>;

  const SweepArguments& arguments;
  Tile tile;

  KERNEL_INLINE bool exists(unsigned line) const { return tile.first_line + line < tile.end_line; }

  // A line past the end reads as the last one, which spares every load a test.
  template <Side Which>
  KERNEL_INLINE Line find(unsigned line) const {
    const unsigned number = exists(line) ? tile.first_line + line : tile.end_line - 1;
    return find_line(recipe, arguments, Which, number + tile.shifts[Which]);
  }

  // The point is `base + step`. Where step is a constant, an address costs one instruction or none.
  template <Side Which, class Stored>
  KERNEL_INLINE Stored* address(const Line& line, int base, int step) const {
    const Port& port = arguments.ports[Which];
    const bool adjacent = recipe.ports[Which].unit_stride != 0;
    const Offset offset = line.offset + (adjacent ? base : base * static_cast<Offset>(port.point_stride));
    Stored* first = static_cast<Stored*>(port.base);
    RECIPE_IF(recipe.ports[Which].pieces != 0) {
      const Piece piece = Block::constant(port.pieces + piece_of(recipe.ports[Which], base + step));
      if (piece.is_own != 0) first = static_cast<Stored*>(port.own);
      first += offset + piece.origin + piece.points * line.outer;
    }
    else {
      first += offset;
    }
    return adjacent || step == 0 ? first + step : Block::advance(first, port.point_stride, step);
  }

  KERNEL_INLINE Value load(const Line& line, int base, int step = 0) const {
    const Caching caching = recipe.ports[kIn].caching;
    RECIPE_IF(recipe.ports[kIn].element == Element::real) {
      return {Block::read(address<kIn, T>(line, base, step), caching), 0};
    }
    return Block::read(address<kIn, Value>(line, base, step), caching);
  }

  KERNEL_INLINE void store(const Line& line, int base, int step, Value value) const {
    const Caching caching = recipe.ports[kOut].caching;
    RECIPE_IF(recipe.scaled != 0) value = value * static_cast<T>(arguments.scale);
    RECIPE_IF(recipe.ports[kOut].element == Element::real) {
      Block::write(address<kOut, T>(line, base, step), value.re, caching);
    }
    else {
      Block::write(address<kOut, Value>(line, base, step), value, caching);
    }
  }
};

}  // namespace fleetfft::kernels
