// The recipe of a pass: everything that its kernel is specialised on at compile time.
//
// A sweep transforms every line along one axis, and each block takes one tile of those lines. A pass is one launch, of
// one sweep or of two that are fused (see PassKind). A line that is too long for one block is split into factors by the
// four-step algorithm, and takes one sweep per factor.
//
// Every member is 4 bytes, flags included, so a recipe has no padding and can be compared as an array of words. A new
// member or enumerator must also be listed in cuda/recipe_text.hpp.
#pragma once

#include "op_recipe.cuh"

namespace fleetfft::kernels {

inline constexpr int kMaxStages = 10;
inline constexpr int kMaxLoops = 6;

// The load side and the store side of a sweep.
enum Side : int { kIn, kOut };

enum class Operation : int {
  copy,  // transforms nothing, but applies the load map's pre- or post-processing
  dft,
  // A DFT, a product with a filter's spectrum or a pointwise op, and a second DFT. The result is the inverse DFT with
  // its real and imaginary parts swapped.
  convolve,
};

// Pre- and post-processing: steps on one or two points that make a complex DFT compute another transform. prepost.cuh
// has the formulas. The types are those of the cosine and sine transforms.
enum class PrePost : int {
  none,
  pack,          // two reals become one complex point of a line of half the length
  unpack,        // the inverse of `pack`
  real_post,     // the modes of a packed line become the modes of the real line
  real_pre,      // the inverse of `real_post`
  interleave,    // before types II and IV: the even points in rising order, then the odd ones in falling order
  deinterleave,  // after type III: the inverse of `interleave`
  rotate,        // after types II and IV: pairs of modes become cosine coefficients
  unrotate,      // before type III: the inverse of `rotate`
  extend,        // before type I: continues the line as an even or odd function
  trim,          // after type I: keeps the modes that are its coefficients
};

enum class Element : int {
  complex,  // also two neighbouring reals, if they are aligned so that one access moves both
  real,
  split,  // real and imaginary parts lie in separate arrays
};

enum class Encoding : int {
  plain,   // stored in the precision of the arithmetic
  half,    // stored as fp16
  narrow,  // stored in half the bytes for an exchange; see narrow.cuh
};

// The layout in shared memory of the values that one sweep hands to the pointwise op or to the other sweep.
struct SharedLayout {
  int layer = 0;         // the stride between layers
  int line = 0;          // the stride between lines
  int point = 1;         // the stride between points
  int block_points = 0;  // if not 0, each block of the cluster receives this many points of every line
};

// The compile-time half of a load or store map; AddressMap is the run-time half. A position is an index on the whole
// axis. Point p of a line has the position first_position + Line::position + p * point_step.
struct MapRecipe {
  Element element = Element::complex;
  Encoding encoding = Encoding::plain;
  int length = 0;  // how many positions are stored
  int first_position = 0;
  // Line::position is not 0 for every line
  int shifted = 0;
  int point_step = 1;
  int window = 0;     // if not 0, positions outside [0, window) read as zero and are not written
  int wraps = 0;      // positions up to one `length` outside the axis wrap around
  int hop = 0;        // if not 0, a line writes only this many positions from Line::position on (overlap-save)
  int band = 0;       // if not 0, the `gap` positions from this one are not stored, and later ones close up
  int gap = 0;        // see `band`; it is -1 where the Nyquist mode is stored twice
  int nyquist = 0;    // if not 0, the position of a Nyquist mode that is split in halves between +n and -n
  int in_shared = 0;  // the line is in shared memory, on its way to or from a pointwise op or another sweep
  SharedLayout shared_layout{};  // used with `in_shared`
  int last_apart = 0;            // the last position lies in the separate column at AddressMap::nyquist
  int stride = 0;                // if not 0, AddressMap::point_stride as a constant, which makes most addresses free
  int pieces = 0;                // among how many ranks an exchange cuts the axis; 0 if the line lies in one array
  int uneven = 0;                // the pieces are not an even split, so AddressMap::owners finds them
  int remote = 0;                // the stores go to other ranks' memory
  int outer_loops = 0;           // how many loops run over axes that are slower than the cut one, or over lists
  int outer_points = 0;          // the line's own axis is such an axis
  int outer_layers = 0;          // in a cluster-fused pass, the layers' axis is such an axis
  int cut_layers = 0;            // the layers' axis is the cut one
  int half_spectrum = 0;         // holds the modes up to n/2 of a real line that is transformed as a complex one
  int evicts_first = 0;          // the data is touched once, so it should be the first to leave L2
  int fetches_wide = 0;          // a load brings 256 bytes into L2, which the neighbouring tiles will use
  int adds = 0;                  // a store adds to what is there
  int listed = 0;                // each field is a packed list of complex points, which AddressMap::slots finds
  int mirrors = 0;               // the list is of a real field's modes, so a slot may have flags

  PrePost prepost = PrePost::none;
  int staged = 0;           // points go through shared memory, not straight between memory and a butterfly
  ThreadMapping mapping{};  // of the threads that load or store

  // What happens between the pre- or post-processing and the butterflies. A load does these in the order given, and a
  // store in the reverse order.
  int swaps = 0;     // swaps real and imaginary parts, which makes the DFT an inverse one
  int chirps = 0;    // multiplies by Bluestein's chirp at the position
  int twiddled = 0;  // multiplies by the twiddle between two factors of a four-step split
  // The pass's pointwise op acts on the values in registers, straight after their load or before their store
  int applies_op = 0;

  constexpr bool uses_shared() const { return staged != 0 || in_shared != 0; }
  constexpr bool goes_straight_to_lists() const { return listed != 0 && staged == 0; }

  // Of a line's first `points` points, how many can lie inside the window.
  constexpr int stored_among(int points) const {
    const bool is_cropped =
        window != 0 && window < points && point_step == 1 && (first_position | shifted | wraps) == 0;
    return is_cropped ? window : points;
  }
};

struct SweepRecipe {
  Operation operation = Operation::copy;
  int length = 0;       // the length of the whole transform; for a plain copy, of the axis
  int dft_length = 0;   // the length of the complex DFT between pre- and post-processing
  int points = 0;       // points per line on chip: dft_length, a factor of it, Bluestein's length, or a copy's chunk
  int type = 0;         // 1 to 4 for a cosine or sine transform, or else 0
  int sine = 0;         // it is a sine transform
  int orthogonal = 0;   // weights the end points as SciPy does under the `ortho` norm
  int packs_reals = 0;  // a real line's cosine or sine transform takes half the points; see packed_prepost.cuh
  int correlates = 0;   // the filter's spectrum is conjugated
  // Operation::convolve applies the pass's pointwise op in place of a filter
  int applies_op = 0;
  int scaled = 0;       // stores multiply by SweepArguments::scale
  int padded_rows = 0;  // the fastest loop also counts lines that are only padding, so that tiles start on cache lines
  int skew_grain = 0;   // with padded rows: if not 0, a row's lines start at a multiple of this in memory; see RowSkew
  int loops = 0;        // how many nested loops enumerate the lines

  // If not 0, a line is a whole plane in rows of this many points, and gets a 2D DFT. The rows' radices come first.
  int row_points = 0;
  int hermitian = 0;     // the line is real and of odd length, and takes half the butterflies; see real_stages.cuh
  int tensor_cores = 0;  // the butterflies run on tensor cores; see tensor_stages.cuh
  int stages = 0;  // radix stages; with two DFTs it counts both, and the second has the first's radices in reverse
  int radices[kMaxStages] = {};
  int lines = 0;             // lines per tile
  int layer_lines = 0;       // if not 0, the tile consists of layers of this many lines each
  int layers = 0;            // in a cluster-fused pass: the layers of the cluster tile, which its blocks divide
  int layer_grain = 1;       // each block's share of them is a multiple of this, which keeps remote runs aligned
  int has_spare_layers = 0;  // the blocks' shares add up to more than `layers`, so some layers do not exist
  int pitch = 0;             // values from one line to the next in shared memory
  int warp_local = 0;        // each line stays within one warp, so barriers need not span the block
  ThreadMapping mapping{};   // of the radix stages that neither load nor store
  MapRecipe maps[2] = {};    // the load map and the store map, by Side

  constexpr bool has_op() const { return (applies_op | maps[kIn].applies_op | maps[kOut].applies_op) != 0; }
  constexpr int stages_per_dft() const { return operation == Operation::convolve ? stages / 2 : stages; }
  constexpr int first_stage_with(int stage) const { return stage < stages_per_dft() ? 0 : stages_per_dft(); }

  // The product of the radices before `stage` in its DFT.
  constexpr int done_before(int stage) const {
    int product = 1;
    for (int earlier = first_stage_with(stage); earlier < stage; ++earlier) product *= radices[earlier];
    return product;
  }

  constexpr bool is_along_rows(int stage) const {
    int done = 1;
    for (int earlier = 0; earlier < stage; ++earlier) done *= radices[earlier];
    return done < row_points;
  }
  // The distance between the points of a butterfly, and the first point of butterfly `j`.
  constexpr int span_of(int stage) const { return (is_along_rows(stage) ? row_points : points) / radices[stage]; }
  constexpr unsigned first_point(int stage, unsigned j) const {
    return is_along_rows(stage) ? j + j / span_of(stage) * (row_points - span_of(stage)) : j;
  }

  constexpr int butterflies(int stage) const {
    const int done = done_before(stage);
    return points / radices[stage] / done * (hermitian != 0 ? done / 2 + 1 : done);
  }

  // The twiddles of all radix stages lie in one table, and this is where those of `stage` begin. From there, w^(r k) is
  // at (r - 1) * done_before(stage) + k.
  constexpr int twiddles_before(int stage) const {
    const int first = first_stage_with(stage);
    return (first == 0 ? 0 : points - radices[0]) + done_before(stage) - radices[first];
  }

  // Where `point` lies in shared memory between radix stages. If the first radix is even, one spare slot follows each
  // run of that many points, so that the runs start in different banks.
  constexpr unsigned padded(int stage, unsigned point) const {
    const int radix = radices[first_stage_with(stage)];
    return radix % 2 == 0 ? point + point / radix : point;
  }

  constexpr const ThreadMapping& stage_mapping(int stage) const {
    const bool alone = stages_per_dft() == 1;  // then the line stays in registers from its load to its store
    if ((stage == 0 || alone) && maps[kIn].staged == 0) return maps[kIn].mapping;
    if ((stage == stages - 1 || alone) && maps[kOut].staged == 0) return maps[kOut].mapping;
    return mapping;
  }

  constexpr bool packs_reals_on(Side side) const { return packs_reals != 0 && maps[side].prepost != PrePost::none; }
  // Whether the packed steps only pack or unpack, with at most a twiddle. The others untangle pairs of modes.
  constexpr bool only_packs(Side side) const {
    const PrePost prepost = maps[side].prepost;
    return type == 4 || (prepost != PrePost::rotate && prepost != PrePost::unrotate && prepost != PrePost::trim);
  }

  // How many steps the pre- or post-processing of a line has. prepost_width() is the number of points per step.
  constexpr int prepost_items(Side side) const {
    if (packs_reals_on(side)) return only_packs(side) ? (dft_length + 1) / 2 : dft_length / 2 + 1;
    switch (maps[side].prepost) {
      case PrePost::none:
        return operation == Operation::copy ? length : maps[side].stored_among(points);
      case PrePost::pack:
      case PrePost::unpack:
        return length / 2;
      case PrePost::real_post:
      case PrePost::real_pre:
        return length / 4 + 1;
      case PrePost::rotate:
      case PrePost::unrotate:
        return type == 4 ? (length + 1) / 2 : length / 2 + 1;
      case PrePost::extend:
        return length + sine;
      default:
        return length;
    }
  }
  constexpr int prepost_width(Side side) const {
    if (packs_reals_on(side)) return 4;
    const PrePost prepost = maps[side].prepost;
    const bool reorders = prepost == PrePost::interleave || prepost == PrePost::deinterleave;
    return prepost == PrePost::none || reorders || prepost == PrePost::trim ? 1 : 2;
  }

  // How many of those steps one tile takes.
  constexpr int tile_items(Side side) const { return operation == Operation::copy ? points : prepost_items(side); }

  // A real row's post-processing makes its upper modes in falling runs that are one point out of line. On their way to
  // a peer, they therefore go through shared memory once more.
  constexpr bool realigns_stores() const {
    return maps[kOut].remote != 0 && maps[kOut].prepost == PrePost::real_post && maps[kOut].mapping.along_points != 0;
  }

  // On tensor cores four threads share a butterfly.
  constexpr int threads_per_butterfly() const { return tensor_cores != 0 ? 4 : 1; }

  constexpr int rounds(const ThreadMapping& of, int items) const { return of.rounds(lines, items); }

  // The most points that a thread holds at once.
  constexpr int points_per_thread() const {
    int most = 0;
    for (int index = 0; index < 2; ++index) {
      const auto side = static_cast<Side>(index);
      most = larger(most, maps[side].staged * rounds(maps[side].mapping, tile_items(side)) * prepost_width(side));
    }
    for (int stage = 0; stage < stages; ++stage) {
      const int turn = hermitian != 0 && maps[kIn].swaps != 0 ? stages - 1 - stage : stage;
      const int width = radices[stage] / threads_per_butterfly();
      most = larger(most, rounds(stage_mapping(turn), butterflies(stage) * threads_per_butterfly()) * width);
    }
    return most;
  }
};

enum class PassKind : int {
  single,         // one sweep, which may apply a pointwise op in its registers
  l2_fused,       // two sweeps, of which the second follows closely enough to find its data in L2
  cluster_fused,  // two sweeps along different axes, which meet in the shared memory of a cluster of blocks
  op_fused,       // two sweeps along the same lines, with a pointwise op between them in shared memory
  cufft,          // a call to cuFFT in place of a kernel of ours
};

struct PassRecipe {
  int real_bytes = 4;     // the size of a real number in the arithmetic: 4 or 8
  int threads = 0;        // per block
  int blocks_per_sm = 1;  // the compiler limits its registers so that this many blocks fit on an SM
  PassKind kind = PassKind::single;
  int ring = 0;             // in an L2-fused pass: the sweeps meet in a ring of slots, not in their destination
  int cluster = 0;          // in a cluster-fused pass: blocks per cluster; otherwise 0
  int cluster_values = 0;   // values of the cluster tile that each of those blocks holds
  int persistent = 0;       // each block takes one tile after another, so that a launch can keep to a share of the SMs
  int paced = 0;            // the stores to peers wait for an emulated link
  int has_idle_groups = 0;  // in an L2-fused pass: a call may have fewer lines than the groups have room for
  SweepRecipe sweeps[2];
  OpRecipe op{};  // applied between two sweeps, or in the registers of one

  constexpr int sweep_count() const { return kind == PassKind::single || kind == PassKind::cufft ? 1 : 2; }

  // For an op-fused pass. If the op loads its inputs itself, each output gets a tile of its own. If it also stores its
  // outputs itself, each chunk of the lines gets a tile instead.
  constexpr int tiles_for_the_same_lines() const {
    if (sweeps[0].operation != Operation::copy) return 1;
    return sweeps[1].operation == Operation::copy ? divide_up(op.length, op.points) : op.outputs;
  }

  constexpr int points_per_thread(int sweep) const {
    const int for_op = kind == PassKind::op_fused && sweep == 0 ? op.points_per_thread() : 1;
    return larger(sweeps[sweep].points_per_thread(), for_op);
  }

  constexpr int shared_bytes() const {
    if (op.solve.segment_points != 0) return op.solve_bytes(real_bytes);
    if (op.sums_shells()) return op.tile_bytes(real_bytes) + op.chip_sums * 8;
    const int tile_values = larger(sweeps[0].lines * sweeps[0].pitch, sweeps[1].lines * sweeps[1].pitch);
    return larger(tile_values, cluster_values) * 2 * real_bytes;
  }
};

}  // namespace fleetfft::kernels
