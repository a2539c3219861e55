#include "tests/plan/structure.hpp"

#include <map>
#include <set>
#include <utility>

#include "kernels/maps.cuh"

namespace fleetfft::test {
namespace {

using kernels::kIn;
using kernels::kOut;
using kernels::PrePost;
using kernels::Side;

struct Outline {
  std::string kind;
  std::string buffers;
  std::vector<std::string> details;
};

std::string name_of(Space space, const Signature& signature) {
  if (space == Space::workspace) return "workspace";
  if (space == Space::mapped) return "mapped";
  return signature.in_place ? "caller's" : space == Space::input ? "input" : "output";
}

std::string kind_of(const Pass& pass, int index) {
  const kernels::SweepRecipe& sweep = pass.recipe.sweeps[index];
  const auto has = [&](PrePost prepost) {
    return sweep.maps[kIn].prepost == prepost || sweep.maps[kOut].prepost == prepost;
  };
  if (sweep.operation == kernels::Operation::copy) return sweep.maps[kIn].prepost == PrePost::none ? "copy" : "prepost";
  if (sweep.operation == kernels::Operation::convolve) return sweep.applies_op != 0 ? "pointwise" : "convolve";
  if (sweep.points != pass.tables[index].root_order) return "factor";
  return has(PrePost::real_post) ? "r2c" : has(PrePost::real_pre) ? "c2r" : "dft";
}

// Whole planes follow each other in memory, but the strips or strided rows of an L2-fused pass are interleaved.
bool has_strided_groups(const Pass& pass) {
  const kernels::SweepRecipe& sweep = pass.recipe.sweeps[1];
  const kernels::SweepArguments& arguments = pass.arguments.sweeps[1];
  const kernels::L2Order& order = pass.arguments.order;
  if (order.groups() < 2 || sweep.maps[kIn].pieces != 0) return false;
  const auto start_of = [&](unsigned line) { return kernels::find_line(sweep, arguments, kIn, line).offset; };
  const Index span = Index{sweep.points - 1} * arguments.maps[kIn].point_stride;
  return start_of(order.group_lines[1]) < start_of(order.group_lines[1] - 1) + span;
}

std::string kind_of(const Pass& pass) {
  const kernels::PassRecipe& recipe = pass.recipe;
  if (pass.recipe.kind == kernels::PassKind::cufft) return "cufft";
  if (recipe.sweep_count() == 1) return kind_of(pass, 0);
  const char* meeting = recipe.kind == kernels::PassKind::cluster_fused ? "cluster_fused"
                        : recipe.kind == kernels::PassKind::op_fused    ? "op_fused"
                        : recipe.ring != 0                              ? "ring"
                        : has_strided_groups(pass)                      ? "strided"
                                                                        : "l2_fused";
  return meeting + ('(' + kind_of(pass, 0)) + ',' + (recipe.op.outputs == 0 ? "sums" : kind_of(pass, 1)) + ')';
}

void add_details(const Pass& pass, int index, std::vector<std::string>& details) {
  const kernels::SweepRecipe& sweep = pass.recipe.sweeps[index];
  const auto note = [&](bool holds, const std::string& detail) {
    if (holds) details.push_back(detail + " in sweep " + std::to_string(index));
  };
  note(sweep.type != 0, "cosines or sines");
  note(sweep.packs_reals != 0, "packed reals");
  note(sweep.padded_rows != 0, "padded rows");
  note(sweep.skew_grain != 0, "skewed rows");
  note(sweep.hermitian != 0, "half the butterflies");
  note(sweep.row_points != 0,
       sweep.maps[kIn].stride == 1 ? "lines that are contiguous planes" : "lines that are strided planes");
  note(sweep.maps[kIn].applies_op != 0, "an op after the load");
  note(sweep.maps[kOut].applies_op != 0, "an op before the store");
  note(sweep.applies_op != 0 && pass.recipe.op.point_step != 1, "an op between factors");
  note(sweep.tensor_cores != 0, "tensor cores");
  note(sweep.layer_grain != 1, "aligned shares");
  note(sweep.has_spare_layers != 0, "uneven cluster");
  for (const Side side : {kIn, kOut}) {
    const kernels::MapRecipe& map = sweep.maps[side];
    for (const auto& [holds, detail] : {std::pair(map.window != 0, "window"),
                                        {map.band != 0, "band"},
                                        {map.nyquist != 0, "split Nyquist mode"},
                                        {map.wraps != 0, "wrap"},
                                        {map.hop != 0, "hop"},
                                        {map.chirps != 0, "chirp"},
                                        {map.half_spectrum != 0, "half spectrum"},
                                        {map.uneven != 0, "uneven pieces"},
                                        {map.outer_points != 0, "columns across pieces"},
                                        {map.outer_layers != 0, "layers within pieces"},
                                        {map.cut_layers != 0, "layers across pieces"},
                                        {map.element == kernels::Element::real, "reals"},
                                        {map.element == kernels::Element::split, "split parts"},
                                        {map.encoding != kernels::Encoding::plain, "short numbers"}})
      if (holds) note(true, detail + std::string(side == kIn ? " loaded" : " stored"));
  }
}

Outline outline_of(const Pass& pass, const Signature& signature) {
  const kernels::PassRecipe& recipe = pass.recipe;
  const int last = recipe.sweep_count() - 1;
  Outline outline{kind_of(pass), {}, {}};
  const Location* before = nullptr;
  const auto add_buffer = [&](int index, Side side) {
    const MapMemory& memory = pass.memory[index][side];
    outline.buffers +=
        before != nullptr && *before == memory.base ? " same" : ' ' + name_of(memory.base.space, signature);
    if (!memory.pieces.empty()) outline.buffers += "/pieces";
    if (recipe.sweeps[index].maps[side].last_apart != 0) outline.buffers += "/packed";
    before = &memory.base;
  };
  add_buffer(0, kIn);
  if (recipe.kind == kernels::PassKind::l2_fused)
    recipe.sweeps[1].maps[kIn].last_apart != 0 ? add_buffer(1, kIn) : add_buffer(0, kOut);
  if (recipe.op.outputs != 0) add_buffer(last, kOut);

  for (int index = 0; index <= last; ++index) add_details(pass, index, outline.details);
  for (const auto& [holds, detail] : {std::pair(recipe.cluster > 1, "several blocks"),
                                      {pass.arguments.order.queues() > 1, "two queues"},
                                      {recipe.op.count > 1, "several formulas"},
                                      {recipe.op.inputs > 1, "several inputs"},
                                      {recipe.op.outputs > 1, "several outputs"},
                                      {recipe.op.formulas[0].reads_stored != 0, "stored array"},
                                      {recipe.op.pair_axis != kernels::kNoAxis, "paired reals"},
                                      {pass.name.ends_with(')'), "chunks"},
                                      {pass.order.queue == Queue::senders, "the senders' stream"},
                                      {recipe.persistent != 0, "a share of the SMs"}})
    if (holds) outline.details.emplace_back(detail);
  return outline;
}

Outline outline_of(const Exchange& exchange, const Signature& signature) {
  const bool is_chunk = exchange.name.ends_with(')');
  const char* const direct = exchange.is_claim     ? "claim"
                             : exchange.only_tells ? "telling"
                             : is_chunk            ? "wait"
                                                   : "stores";
  Outline outline{exchange.transport == Transport::peer ? direct : is_chunk ? "chunks" : "messages", {}, {}};
  for (const std::vector<Message>* messages : {&exchange.sends, &exchange.receives})
    outline.buffers += messages->empty() ? " none" : ' ' + name_of(messages->front().location.space, signature);
  return outline;
}

// How the chunks of one exchange divide what goes to one peer. The chunks of a head or a tail share their band.
std::string name_of_cuts(const std::vector<Box>& chunks) {
  const auto share_a_band = [](const Box& one, const Box& next, const Box& farthest) {
    for (int axis = 0; axis < kMaxAxes; ++axis)
      if (one[axis] == next[axis] && one[axis] != farthest[axis]) return true;
    return false;
  };
  int slowest = 0;
  while (slowest + 1 < kMaxAxes && chunks.front()[slowest].size() == 1 &&
         chunks.front()[slowest] == chunks.back()[slowest])
    ++slowest;
  bool has_gaps = false;
  for (int axis = slowest + 1; axis < kMaxAxes; ++axis) has_gaps |= chunks.front()[axis] != chunks.back()[axis];
  return std::string(has_gaps ? "bands of a fast axis" : "bands of the slowest axis") +
         (share_a_band(chunks[0], chunks[1], chunks.back()) ? ", a head" : "") +
         (share_a_band(chunks.back(), chunks.end()[-2], chunks[0]) ? ", a tail" : "");
}

// The cuts of each exchange, alone and after those of the exchange before.
void add_cuts(const Schedule& schedule, std::vector<std::string>& traits) {
  std::map<int, std::map<int, std::vector<Box>>> sent;  // by stage and peer
  std::map<int, bool> is_direct;
  for (const Step& step : schedule.steps) {
    const auto* exchange = std::get_if<Exchange>(&step);
    if (exchange == nullptr || exchange->is_claim) continue;
    is_direct[exchange->stage] = exchange->transport == Transport::peer;
    for (const Message& message : exchange->sends) sent[exchange->stage][message.peer].push_back(message.box);
  }
  std::string before = "start";
  for (const auto& [stage, by_peer] : sent) {
    const std::vector<Box>& chunks = by_peer.begin()->second;
    const std::string cuts =
        (is_direct[stage] ? "stores in " : "messages in ") + (chunks.size() < 2 ? "one piece" : name_of_cuts(chunks));
    traits.push_back(cuts + " after " + std::exchange(before, cuts));
  }
}

}  // namespace

Structure::Structure(const Schedule& schedule) {
  std::set<std::pair<int, std::string>> listed;
  std::string before = "start";
  for (const Step& step : schedule.steps) {
    const Outline outline = std::visit([&](const auto& work) { return outline_of(work, schedule.signature); }, step);
    const std::string placed = outline.kind + outline.buffers;
    for (const std::string& detail : outline.details) details.push_back(outline.kind + " with " + detail);
    if (!listed.emplace(std::visit([](const auto& work) { return work.stage; }, step), placed).second) continue;
    pairs.push_back(placed + " after " + (steps.empty() ? before : steps.back()));
    steps.push_back(placed);
    traits.push_back(placed);
    traits.push_back(outline.kind + " after " + std::exchange(before, outline.kind));
  }
  add_cuts(schedule, traits);
}

}  // namespace fleetfft::test
