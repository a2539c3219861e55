#include "host/simd.hpp"

#include <array>
#include <utility>
#include <vector>

#include "host/lane_moves.hpp"
#include "host/lane_sweep.hpp"
#include "host/lanes.hpp"

// Sanitized builds would take minutes to compile all this, so they check the same source for the baseline instruction
// set only.
#ifdef __SANITIZE_ADDRESS__
#define FLATTEN
#else
#define FLATTEN [[gnu::flatten]]
#ifdef __x86_64__
#define HAS_WIDER_SETS
#endif
#endif

namespace fleetfft {
namespace {

// run<Function> inlines everything that the function calls, and so compiles it all for one instruction set. Compiler
// flags on a whole file would also change the inline functions that the file shares with the rest of the program.
#define FLEETFFT_INSTRUCTION_SET(Name, bytes, ...)                    \
  struct Name {                                                       \
    static constexpr int kBytes = (bytes);                            \
    template <auto Function, class... Arguments>                      \
    FLATTEN [[__VA_ARGS__]] static void run(Arguments... arguments) { \
      Function(arguments...);                                         \
    }                                                                 \
  }

FLEETFFT_INSTRUCTION_SET(Baseline, 16, );
#ifdef HAS_WIDER_SETS
FLEETFFT_INSTRUCTION_SET(Avx2, 32, gnu::target("avx2,fma"));
FLEETFFT_INSTRUCTION_SET(Avx512, kWidestSimdBytes, gnu::target("avx512f,fma"));
#endif

template <class Set, class T>
class SimdFunctions {
 public:
  static Simd<T> table() {
    return {L::kWidth,
            Set::template run<transform>,
            {Set::template run<move_columns<L, kIn>>, Set::template run<move_columns<L, kOut>>},
            {Set::template run<move_rows<L, kIn>>, Set::template run<move_rows<L, kOut>>}};
  }

 private:
  using L = Lanes<T, Set::kBytes / sizeof(T)>;

  static void transform(const LaneRecipe& recipe, const kernels::SweepArguments& arguments, const Bundle<T>& bundle) {
    static constexpr auto kStages = []<int... Below>(std::integer_sequence<int, Below...>) {
      return std::array<StageFunction<L>, sizeof...(Below)>{Set::template run<run_stage<Below + 1, L>>...};
    }
    (std::make_integer_sequence<int, kernels::kLargestRadix>{});
    BundleSweep<L>(recipe, arguments, bundle, kStages.data()).run();
  }
};

// The instruction sets that this CPU has, the narrowest first.
template <class T>
std::vector<Simd<T>> supported_sets() {
  std::vector sets{SimdFunctions<Baseline, T>::table()};
#ifdef HAS_WIDER_SETS
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) sets.push_back(SimdFunctions<Avx2, T>::table());
  if (__builtin_cpu_supports("avx512f")) sets.push_back(SimdFunctions<Avx512, T>::table());
#endif
  return sets;
}

}  // namespace

template <class T>
Simd<T> simd_for(unsigned lines) {
  const std::vector<Simd<T>> sets = supported_sets<T>();
  return *std::find_if(sets.begin(), sets.end() - 1, [&](const Simd<T>& set) { return unsigned(set.width) >= lines; });
}

template Simd<float> simd_for(unsigned);
template Simd<double> simd_for(unsigned);

}  // namespace fleetfft
