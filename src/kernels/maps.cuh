// Load and store maps: how a sweep finds the points of its lines in memory. Layout, storage type, zero-padding,
// truncation, packing for an exchange and scaling all happen here.
#pragma once

#include "arguments.cuh"
#include "narrow.cuh"

namespace fleetfft::kernels {

// The lines that one block transforms.
struct Tile {
  unsigned first_line;
  unsigned end_line;         // lines with this number or a higher one do not exist
  unsigned first_point;      // where the tile's chunk starts, if the sweep copies its lines in chunks
  unsigned shifts[2];        // by Side: added to the line number, to address a slot of the ring
  unsigned first_layer = 0;  // in a cluster-fused pass: the first of this block's layers
};

// One line as the load map or the store map sees it: the values of its LineForms.
struct Line {
  Offset offset = 0;
  Offset outer = 0;  // with pieces: the outer loops' part of the offset, still to be multiplied by Piece::points
  int position = 0;
  Offset twiddle = 0;
  Offset filter = 0;
  Offset nyquist = 0;
};

// With padded rows: the column of the launch's box that the first line of this row takes. It is negative if that line
// lies before the box.
KERNEL_INLINE int first_column(const SweepRecipe& recipe, const SweepArguments& arguments, unsigned row) {
  const RowSkew& skew = arguments.skew;
  return recipe.skew_grain == 0
             ? 0
             : skew.lead - static_cast<int>((skew.first + row * skew.pitch) & (recipe.skew_grain - 1));
}

// With padded rows: `number`, or if that line is only padding, the nearest one of its row that is not.
KERNEL_INLINE unsigned nearest_real_line(const SweepRecipe& recipe, const SweepArguments& arguments, unsigned number) {
  const unsigned row = arguments.padded_row.quotient(number);
  const int column = first_column(recipe, arguments, row);
  const unsigned first = row * arguments.padded_row.value - column;
  const unsigned last = first + arguments.row_lines - 1;
  if (column < 0 && number < first) return first;
  return number < last ? number : last;
}

// Evaluates the LineForms of line `number`. The compiler drops those that the recipe does not use.
KERNEL_INLINE Line find_line(const SweepRecipe& recipe, const SweepArguments& arguments, Side side, unsigned number) {
  Line line{arguments.first.offsets[side], 0, 0, arguments.first.twiddle};
  if (recipe.skew_grain != 0) line.offset += first_column(recipe, arguments, arguments.padded_row.quotient(number));
  UNROLL
  for (int index = recipe.loops - 1; index >= 0; --index) {
    const Loop& loop = arguments.loops[index];
    const unsigned rest = index == 0 ? 0 : loop.count.quotient(number);
    const unsigned count = number - rest * loop.count.value;
    (index < recipe.maps[side].outer_loops ? line.outer : line.offset) += count * loop.step.offsets[side];
    if (recipe.maps[side].shifted != 0) line.position += static_cast<int>(count) * loop.step.positions[side];
    line.twiddle += count * loop.step.twiddle;
    line.filter += count * loop.step.filter;
    line.nyquist += count * loop.step.nyquist;
    number = rest;
  }
  return line;
}

// In a cluster-fused pass: the line of another layer that has the same number as `line`, which is of layer 0.
KERNEL_INLINE Line moved_to_layer(const MapRecipe& recipe, const AddressMap& map, Line line, unsigned layer) {
  (recipe.outer_layers != 0 ? line.outer : line.offset) += layer * map.layer_stride;
  if (recipe.cut_layers != 0) line.position += static_cast<int>(layer);
  return line;
}

// The piece that holds `position` in an even split, where piece p starts at ceil(p * length / pieces).
KERNEL_INLINE unsigned piece_of(unsigned length, unsigned pieces, unsigned position) {
  if (static_cast<Offset>(length) * pieces >> 32 == 0) return position * pieces / length;
  return static_cast<Offset>(position) * pieces / length;
}

// The two maps of a sweep, for one tile. `Block` stands for the machine (GpuBlock, or one of those in src/host) and
// supplies the recipe, the threads, barriers, shared memory and memory accesses. A parameter `unsigned line` counts
// within the tile.
template <class Block>
struct Maps : Block {
  using Block::recipe;
  using T = typename Block::Real;
  using Value = Complex<T>;
  using Entry = Value;  // an entry of a table; differs from Value on the CPU, where a Value spans several lines
  static constexpr bool kReachesMemory = true;  // false on the CPU, where a bundle is loaded beforehand

  const SweepArguments& arguments;
  Tile tile;

  KERNEL_INLINE unsigned in_layer(unsigned line) const {
    RECIPE_IF (recipe.layer_lines != 0) line %= recipe.layer_lines;
    return line;
  }
  KERNEL_INLINE unsigned layer_of(unsigned line) const {
    unsigned layer = 0;
    RECIPE_IF (recipe.layer_lines != 0) layer = line / recipe.layer_lines;
    return layer;
  }
  KERNEL_INLINE bool has_layer(unsigned line) const {
    return recipe.has_spare_layers == 0 || static_cast<int>(tile.first_layer + layer_of(line)) < recipe.layers;
  }
  // The number of a line within its layer. A line that does not exist gets the number of the last one that does, so
  // that loads need no bounds check.
  KERNEL_INLINE unsigned number_of(unsigned line) const {
    unsigned number = tile.first_line + in_layer(line);
    number = number < tile.end_line ? number : tile.end_line - 1;
    RECIPE_IF (recipe.padded_rows != 0) number = nearest_real_line(recipe, arguments, number);
    return number;
  }
  KERNEL_INLINE bool exists(unsigned line) const {
    const unsigned number = tile.first_line + in_layer(line);
    // The blocks of a cluster count on the values of padding lines too, so only its second sweep leaves those out.
    const bool skips_padding = recipe.padded_rows != 0 && (recipe.layers == 0 || recipe.maps[kOut].in_shared == 0);
    return (skips_padding ? number == number_of(line) : number < tile.end_line) && has_layer(line);
  }

  template <Side Which>
  KERNEL_INLINE Line find(unsigned line) const {
    const unsigned layer = has_layer(line) ? tile.first_layer + layer_of(line) : 0;
    // In an op-fused pass, the loops count the layers too. In a cluster-fused pass they do not, so that all the layers
    // of a thread share the divisions in find_line().
    const unsigned earlier = recipe.layers != 0 ? 0 : layer * arguments.lines;
    Line found = find_line(recipe, arguments, Which, number_of(line) + earlier + tile.shifts[Which]);
    RECIPE_IF (recipe.layers != 0) found = moved_to_layer(recipe.maps[Which], arguments.maps[Which], found, layer);
    if (recipe.maps[Which].in_shared != 0) {
      const SharedLayout& layout = recipe.maps[Which].shared_layout;
      found.offset = (Which == kOut ? layer : layer_of(line)) * layout.layer + in_layer(line) * layout.line;
    }
    return found;
  }

  // From here on, a point is given as `base + step`. Where `step` is a compile-time constant, its address costs little
  // or nothing.
  template <Side Which>
  KERNEL_INLINE int position(const Line& line, int base, int step) const {
    return line.position + base * recipe.maps[Which].point_step +
           (recipe.maps[Which].first_position + step * recipe.maps[Which].point_step);
  }

  // False if `step` alone puts the point at or past position `end`. The compiler then knows that the point is zero.
  template <Side Which>
  KERNEL_INLINE bool may_precede(int end, int step) const {
    return position<Which>(Line{}, 0, step) < end;
  }

  // These two turn table entries into a Value: one entry that serves all the Value's lines, or table[index_of(line)]
  // for each of them. A Value has one line here; host/lane_sweep.hpp overrides them for SIMD lanes.
  static KERNEL_INLINE Value for_all_lines(Entry entry) { return entry; }
  template <Side Which, class IndexOf>
  KERNEL_INLINE Value for_each_line(const Line& line, const Entry* table, IndexOf index_of) const {
    return Block::constant(table + index_of(line));
  }

  template <Side Which>
  KERNEL_INLINE unsigned owner_of(int at) const {
    return recipe.maps[Which].uneven != 0 ? Block::constant(arguments.maps[Which].owners + at)
                                          : piece_of(recipe.maps[Which].length, recipe.maps[Which].pieces, at);
  }

  template <Side Which>
  KERNEL_INLINE Piece piece_at(int at) const {
    return Block::constant(arguments.maps[Which].pieces + owner_of<Which>(at));
  }

  // From one point of the line to the next.
  template <Side Which>
  KERNEL_INLINE unsigned stride_of(const Line& line) const {
    unsigned stride = recipe.maps[Which].stride != 0 ? recipe.maps[Which].stride : arguments.maps[Which].point_stride;
    RECIPE_IF (recipe.maps[Which].outer_points != 0) stride *= piece_at<Which>(line.position).points;
    return stride;
  }

  template <Side Which, class Stored>
  KERNEL_INLINE Stored* address(const Line& line, int base, int step) const {
    const AddressMap& map = arguments.maps[Which];
    const bool is_unit = recipe.maps[Which].stride == 1 && recipe.maps[Which].outer_points == 0;
    const unsigned stride = stride_of<Which>(line);
    const Offset offset = line.offset + base * Offset{stride};
    Stored* first = static_cast<Stored*>(map.base);
    if (recipe.maps[Which].last_apart != 0 && base + step == recipe.maps[Which].length - 1)
      return static_cast<Stored*>(map.nyquist) + line.nyquist;
    RECIPE_IF (recipe.maps[Which].pieces != 0) {
      const Piece piece = piece_at<Which>(position<Which>(line, base, step));
      if (piece.is_own != 0) first = static_cast<Stored*>(map.own);
      first += offset + piece.origin + piece.points * line.outer;
    } else {
      first += offset;
    }
    return is_unit || step == 0 ? first + step : Block::advance(first, stride, step);
  }

  template <Side Which, class Part>
  KERNEL_INLINE Part* imaginary_part(Part* real_part) const {
    return reinterpret_cast<Part*>(reinterpret_cast<char*>(real_part) + arguments.maps[Which].imaginary_bytes);
  }

  static KERNEL_INLINE T decode(T part) { return part; }
  static KERNEL_INLINE T decode(Half16 part) { return Block::widen(part); }
  static KERNEL_INLINE T decode(Narrow<T> part) { return NarrowCode<T>::decode(part); }
  static KERNEL_INLINE Value decode(Complex<Narrow<T>> both) { return NarrowCode<T>::decode(both); }
  template <class Part>
  static KERNEL_INLINE Value decode(Complex<Part> both) {
    return {decode(both.re), decode(both.im)};
  }

  template <class Part>
  KERNEL_INLINE Value load_parts(const Line& line, int base, int step) const {
    RECIPE_IF (recipe.maps[kIn].element == Element::complex) {
      return decode(Block::read(address<kIn, Complex<Part>>(line, base, step)));
    } else {
      Part* const part = address<kIn, Part>(line, base, step);
      Value value{decode(Block::read(part)), 0};
      RECIPE_IF (recipe.maps[kIn].element == Element::split) value.im = decode(Block::read(imaginary_part<kIn>(part)));
      return value;
    }
  }

  template <class Part>
  KERNEL_INLINE void store_parts(const Line& line, int base, int step, Complex<Part> value) const {
    RECIPE_IF (recipe.maps[kOut].element == Element::complex) {
      Block::write(address<kOut, Complex<Part>>(line, base, step), value);
    } else {
      Part* const part = address<kOut, Part>(line, base, step);
      Block::write(part, value.re);
      RECIPE_IF (recipe.maps[kOut].element == Element::split) Block::write(imaginary_part<kOut>(part), value.im);
    }
  }

  KERNEL_INLINE void add_parts(const Line& line, int base, int step, Value value) const {
    RECIPE_IF (recipe.maps[kOut].element == Element::complex) {
      Block::add(address<kOut, Value>(line, base, step), value);
    } else {
      T* const part = address<kOut, T>(line, base, step);
      Block::add(part, value.re);
      RECIPE_IF (recipe.maps[kOut].element == Element::split) Block::add(imaginary_part<kOut>(part), value.im);
    }
  }

  KERNEL_INLINE Complex<Narrow<T>> narrowed(Value value) const {
    if (recipe.maps[kOut].element == Element::complex) return NarrowCode<T>::encode(value);
    return {NarrowCode<T>::encode(value.re), NarrowCode<T>::encode(value.im)};
  }

  // With MapRecipe::half_spectrum: twice the index of the mode that this point holds.
  template <Side Which>
  KERNEL_INLINE Offset twice_mode(const Line& line, int base, int step) const {
    return 2 * (line.twiddle + (base + step) * recipe.maps[Which].point_step);
  }

  KERNEL_INLINE Value load_stored(const Line& line, int base, int step) const {
    RECIPE_IF (recipe.maps[kIn].in_shared != 0) {
      return this->shared[static_cast<int>(line.offset) +
                          (line.position + base + step) * recipe.maps[kIn].shared_layout.point];
    } else RECIPE_IF (recipe.maps[kIn].encoding == Encoding::half) {
      return load_parts<Half16>(line, base, step);
    } else RECIPE_IF (recipe.maps[kIn].encoding == Encoding::narrow) {
      return load_parts<Narrow<T>>(line, base, step);
    } else {
      return load_parts<T>(line, base, step);
    }
  }

  // Stores a value in shared memory for the pointwise op or the second sweep, which may run in another block.
  KERNEL_INLINE void hand_over(int offset, unsigned point, Value value) const {
    const int stride = recipe.maps[kOut].shared_layout.point;
    RECIPE_IF (recipe.maps[kOut].shared_layout.block_points == 0) {
      this->handed_over()[offset + point * stride] = value;
    } else {
      const unsigned share = recipe.maps[kOut].shared_layout.block_points;
      this->write_to_block(point / share, offset + point % share * stride, value);
    }
  }

  // Waits until shared memory has been read. The lines of a cluster tile cross those that the radix stages use, so
  // there a barrier within the warp is not enough.
  KERNEL_INLINE void await_shared_readers() const { recipe.layers != 0 ? this->block_barrier() : this->barrier(); }

  // Call this before hand_over(), which overwrites the lines that this block, or any block of the cluster, may still be
  // reading.
  KERNEL_INLINE void await_readers(bool there_are_any) const {
    RECIPE_IF (recipe.maps[kOut].shared_layout.block_points != 0)
      this->cluster_barrier(there_are_any);
    else if (there_are_any)
      await_shared_readers();
  }

  KERNEL_INLINE void store_stored(const Line& line, int base, int step, Value value) const {
    RECIPE_IF (recipe.maps[kOut].in_shared != 0) {
      hand_over(static_cast<int>(line.offset), line.position + base + step, value);
    } else RECIPE_IF (recipe.maps[kOut].encoding == Encoding::half) {
      store_parts(line, base, step, Block::to_half(value));
    } else RECIPE_IF (recipe.maps[kOut].encoding == Encoding::narrow) {
      store_parts(line, base, step, narrowed(value));
    } else RECIPE_IF (recipe.maps[kOut].adds != 0) {
      add_parts(line, base, step, value);
    } else {
      store_parts(line, base, step, value);
    }
  }

  // If `crosses`, shifts the line so that it addresses the points that lie beyond the gap (see MapRecipe::band).
  template <Side Which>
  KERNEL_INLINE Line across_gap(Line line, bool crosses) const {
    const int gap = recipe.maps[Which].gap;
    if (recipe.maps[Which].band == 0 || !crosses) return line;
    line.position -= gap;
    if (recipe.maps[Which].in_shared == 0) line.offset -= arguments.maps[Which].wrap_offset;
    return line;
  }

  template <Side Which>
  KERNEL_INLINE bool is_split_nyquist(int at) const {
    return recipe.maps[Which].nyquist != 0 && at == recipe.maps[Which].nyquist;
  }

  // With MapRecipe::listed, an offset counts in the table of slots, and Line::outer is the field.
  template <Side Which>
  KERNEL_INLINE int slot_of(const Line& line, int base, int step) const {
    const Line stored = across_gap<Which>(line, position<Which>(line, base, step) >= recipe.maps[Which].band);
    const unsigned entry = static_cast<unsigned>(stored.offset) + (base + step) * stride_of<Which>(line);
    return in_window<Which>(line, base, step) ? Block::constant(arguments.maps[Which].slots + entry) : kNoSlot;
  }

  template <Side Which>
  KERNEL_INLINE Value* address_in_list(const Line& line, int slot) const {
    const AddressMap& map = arguments.maps[Which];
    return static_cast<Value*>(map.base) + line.outer * map.list_stride + static_cast<unsigned>(slot) / kSlotUnit;
  }

  template <Side Which>
  KERNEL_INLINE Value as_listed(int slot, Value value) const {
    return {value.re, recipe.maps[Which].mirrors != 0 && (slot & kConjugated) != 0 ? -value.im : value.im};
  }

  KERNEL_INLINE Value load_listed(const Line& line, int slot) const {
    Value value{};
    if (slot != kNoSlot) value = Block::read(address_in_list<kIn>(line, slot));
    return as_listed<kIn>(slot, value);
  }

  KERNEL_INLINE void store_listed(const Line& line, int slot, Value value) const {
    static_assert((kNoSlot & kOnlyLoaded) != 0);
    if ((slot & kOnlyLoaded) != 0) return;
    value = as_listed<kOut>(slot, scaled(value));
    Value* const target = address_in_list<kOut>(line, slot);
    recipe.maps[kOut].adds != 0 ? Block::add(target, value) : Block::write(target, value);
  }

  KERNEL_INLINE Value scaled(Value value) const {
    RECIPE_IF (recipe.scaled != 0) value = value * static_cast<T>(arguments.scale);
    return value;
  }

  KERNEL_INLINE Value load(Line line, int base, int step = 0) const {
    if (recipe.maps[kIn].listed != 0) return load_listed(line, slot_of<kIn>(line, base, step));
    const int at = position<kIn>(line, base, step);
    RECIPE_IF (recipe.maps[kIn].wraps != 0) {
      const int laps = at < 0 ? 1 : at >= recipe.maps[kIn].length ? -1 : 0;
      line.position += laps * recipe.maps[kIn].length;
      line.offset += laps * arguments.maps[kIn].wrap_offset;
    }
    Value value{};
    if (in_window<kIn>(line, base, step))
      value = load_stored(across_gap<kIn>(line, at >= recipe.maps[kIn].band), base, step);
    if (is_split_nyquist<kIn>(at))
      value = value + (recipe.maps[kIn].band == 0 ? value : load_stored(across_gap<kIn>(line, true), base, step));
    return value;
  }

  // With MapRecipe::half_spectrum, the real inverse is the real part of a complex inverse in which each mode is
  // doubled, to stand for its mirror image too. Modes 0 and n/2 have no mirror image, and lose their imaginary parts as
  // in NumPy. This is not part of load(), because each load would then wait for the one before it.
  KERNEL_INLINE Value with_mirror_image(const Line& line, int base, int step, Value value) const {
    if (recipe.maps[kIn].half_spectrum == 0) return value;
    const Offset twice = twice_mode<kIn>(line, base, step);
    return twice == 0 || twice == arguments.real_length ? Value{value.re, 0} : value * 2;
  }

  KERNEL_INLINE void store(const Line& line, int base, int step, Value value) const {
    if (recipe.maps[kOut].listed != 0) return store_listed(line, slot_of<kOut>(line, base, step), value);
    if (!in_window<kOut>(line, base, step)) return;
    RECIPE_IF (recipe.maps[kOut].hop != 0) {
      if (static_cast<unsigned>(position<kOut>(Line{}, base, step)) >= unsigned(recipe.maps[kOut].hop)) return;
    }
    value = scaled(value);
    const int at = position<kOut>(line, base, step);
    if (is_split_nyquist<kOut>(at)) {
      value = value * T(0.5);
      if (recipe.maps[kOut].band != 0) store_stored(across_gap<kOut>(line, true), base, step, value);
    }
    store_stored(across_gap<kOut>(line, at >= recipe.maps[kOut].band), base, step, value);
  }

  template <Side Which>
  KERNEL_INLINE bool in_window(const Line& line, int base, int step) const {
    const int window = recipe.maps[Which].window;
    if (recipe.maps[Which].half_spectrum != 0 && twice_mode<Which>(line, base, step) > arguments.real_length)
      return false;
    const int at = position<Which>(line, base, step);
    if (recipe.maps[Which].gap > 0 && at >= recipe.maps[Which].band &&
        at < recipe.maps[Which].band + recipe.maps[Which].gap)
      return false;
    return window == 0 ||
           ((recipe.maps[Which].wraps != 0 || may_precede<Which>(window, step)) && at >= 0 && at < window);
  }
};

}  // namespace fleetfft::kernels
