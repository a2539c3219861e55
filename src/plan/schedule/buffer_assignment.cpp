#include "plan/schedule/buffer_assignment.hpp"

#include <algorithm>

#include "plan/fusion/packing.hpp"
#include "plan/schedule/nyquist.hpp"

namespace fleetfft {
namespace {

// Array i is the one that sweep i writes and sweep i + 1 reads.
// A comment such as `Invariant: Tail` names the invariant in the header that a rule keeps.
class BufferRules {
 public:
  explicit BufferRules(const Passes& passes)
      : passes_(passes), flow_(passes.flow), sweeps_(flow_.sweeps), links_(passes.links), last_(passes.last()) {}

  Assignment assign() const {
    const bool detours = gains_by_aligned_detour();
    // The tail is the arrays from `first` on, and is empty if that is last_.
    // Only where it would be empty do we try again with the Nyquist column apart.
    const bool lends_output = flow_.signature.lends_output();  // Invariant: Output
    int first = detours || !lends_output ? last_ : start_of_tail(&BufferRules::fits_output);
    const Home tail = first < last_ ? Home::output : Home::output_but_nyquist;
    if (first == last_ && lends_output && last_sweep_finds_nyquist_apart()) {
      first = start_of_tail(&BufferRules::fits_output_but_nyquist);
      if (first < last_ && passes_.is_second_of_pass(first)) ++first;  // Invariant: Planes
    }
    std::vector<Home> homes(last_, tail);
    for (int array = 0; array < first; ++array) homes[array] = home_before_tail(array, first, homes);
    return {homes, first, detours || flow_.aligns_temporaries};
  }

 private:
  int start_of_tail(bool (BufferRules::*fits)(int) const) const {
    int first = last_;
    while (first > 0 && (this->*fits)(first - 1)) --first;
    return first;
  }

  bool is_input_spent(int sweep) const { return !flow_.signature.in_place || links_[sweep].pass > 0; }

  bool fits_output(int array) const {
    if (links_[array + 1].transpose || !flow_.output_holds_last_box) return false;        // Invariant: Tail
    if (!keeps_array(sweeps_[array + 1]) && !fills_padded_rows(array + 1)) return false;  // Invariant: Same place
    if (links_[array].transpose) return is_input_spent(array) && can_deliver_to_output(array);
    return is_input_spent(array) ||
           (array == 0 ? first_sweep_may_write_output(flow_) : output_spares_other_lines(flow_));  // Invariant: Input
  }

  // Invariant: Delivery
  bool can_deliver_to_output(int array) const {
    return !passes_.stores_directly(array) && links_[array].transpose->arrives_whole() && flow_.output().is_dense() &&
           keeps_array(sweeps_[last_]);
  }

  // In place, half spectra can wait in the padded real rows that the last sweep makes of them.
  bool fills_padded_rows(int index) const {
    const Sweep& sweep = sweeps_[index];
    const bool makes_real_rows = index == last_ && (sweep.axis == flow_.real_axis || sweep.kind == PassKind::cufft) &&
                                 flow_.output().real && !flow_.input().real && !sweep.before.real;
    const bool lies_as_input = flow_.input().box == passes_.array_after(index - 1).box &&
                               flow_.input().scalar_bytes == sweep.before.scalar_bytes &&
                               flow_.input().bytes <= flow_.output().bytes;  // a call may have two buffers after all
    return makes_real_rows && lies_as_input && flow_.signature.in_place && output_spares_other_lines(flow_) &&
           sweep.in_place;
  }

  // The Nyquist column takes launches of its own, so it is kept apart only where the array is large enough to be fused,
  // or to arrive in bands.
  bool last_sweep_finds_nyquist_apart() const {
    const Sweep& rows = sweeps_[last_];
    const int axis = flow_.real_axis;
    const bool follows_bands = last_ > 1 && links_[last_ - 2].transpose &&
                               !links_[last_ - 2].transpose->arrives_whole() && passes_.chunks_cut_planes(last_ - 1);
    return (passes_.is_second_of_pass(last_) || follows_bands) && rows.axis == axis && axis + 1 == flow_.axes &&
           rows.after.real && rows.before.distribution.shape[axis] == rows.recipe.points + 1 &&
           !flow_.is_half_precision() && can_take_nyquist_apart(rows, axis);
  }

  // The axis that an exchange just before the sweep gathers, or else kByBoxes.
  int gathered_before(int sweep) const {
    return sweep > 0 && links_[sweep - 1].transpose ? links_[sweep - 1].transpose->link().gathered_axis : kByBoxes;
  }

  bool fits_output_but_nyquist(int array) const {
    const Link& link = links_[array];
    if (link.transpose || sweeps_[array].after != sweeps_[last_].before) return false;  // Invariant: Tail
    if (array + 1 < last_ && !keeps_array(sweeps_[array + 1])) return false;            // Invariant: Same place
    if (gathered_before(array) == flow_.real_axis) return false;  // pieces cannot lose the end of their axis
    // A strip's width divides n/2+1 but not n/2, so the Nyquist column cannot be split off a pass in strips.
    if ((link.fusion && link.fusion->strip_width != 0) || !can_take_nyquist_apart(sweeps_[array], flow_.real_axis))
      return false;
    return is_input_spent(array) || (first_sweep_may_write_output(flow_) && flow_.input().real);  // Invariant: Input
  }

  // Rows of n/2+1 modes slow an L2-fused pass down by more than they slow the last pass. So a forward transform with
  // memory to spare fuses its first two sweeps into padded rows, and the last pass moves them to the output.
  bool gains_by_aligned_detour() const {
    if (last_ != 2 || !links_[0].fusion || flow_.signature.in_place || passes_.has_exchange() ||
        !keeps_array(sweeps_[1]))
      return false;
    const LocalArray aligned = with_aligned_rows(passes_.array_after(0), flow_.axes - 1);
    return sweeps_[0].before.real && !aligned.real && aligned.padded_row != 0 && flow_.may_take_spare_memory &&
           aligned.bytes <= passes_.strategy.spare_bytes;
  }

  // `homes` has those of the arrays before this one.
  Home home_before_tail(int array, int tail, const std::vector<Home>& homes) const {
    const Link& link = links_[array];
    const auto works_in_place = [&](int sweep) {
      return sweep < tail && !links_[sweep].transpose && keeps_array(sweeps_[sweep]);
    };
    if (link.fusion && fits_messages(array)) return Home::messages;
    // Planes that the second sweep does not overwrite would be written back to memory for nothing.
    if (link.fusion && link.fusion->are_whole() && !works_in_place(array + 1)) return Home::ring;
    return works_in_place(array) && (is_source_writable(array, homes) || can_stay_in_pieces(array)) ? Home::source
                                                                                                    : Home::scratch;
  }

  bool is_source_writable(int sweep, const std::vector<Home>& homes) const {
    if (sweep == 0) return flow_.signature.overwrite_input;  // Invariant: Input
    const std::optional<Transpose>& arrival = links_[sweep - 1].transpose;
    return homes[sweep - 1] != Home::ring && (!arrival || arrival->arrives_whole());  // Invariant: Same place
  }

  // A sweep across the received pieces can work in place there, if the last sweep then takes its lines along them.
  bool can_stay_in_pieces(int sweep) const {
    return links_[sweep].fusion && sweep + 1 == last_ && gathered_before(sweep) == sweeps_[last_].axis &&
           sweeps_[sweep].axis != sweeps_[last_].axis && can_work_across_pieces(sweeps_[sweep], kernels::kOut);
  }

  // The exchange cuts one sweep's axis, so each line of the other lies in one message, and must be moved whole.
  // Direct stores are left out, as the data would cross the link twice.
  bool fits_messages(int array) const {
    const Sweep& first = sweeps_[array];
    const kernels::MapRecipe& store = first.recipe.maps[kernels::kOut];
    const bool stores_whole_lines = first.recipe.points == first.recipe.dft_length && store.window == 0 &&
                                    store.band == 0 && store.nyquist == 0 && !first.paired[kernels::kOut];
    const Sweep& second = sweeps_[array + 1];
    const std::optional<Transpose>& transpose = links_[array + 1].transpose;
    if (!transpose || transpose->stores_directly() || !keeps_array(second) || second.axis >= first.axis) return false;
    const int cut_axis = transpose->link().cut_axis;
    if (cut_axis == second.axis) return stores_whole_lines;
    return cut_axis == first.axis && can_work_across_pieces(second, kernels::kIn);
  }

  const Passes& passes_;
  const Dataflow& flow_;
  const std::vector<Sweep>& sweeps_;
  const std::vector<Link>& links_;
  int last_;
};

}  // namespace

Assignment assign_buffers(const Passes& passes) { return BufferRules(passes).assign(); }

}  // namespace fleetfft
