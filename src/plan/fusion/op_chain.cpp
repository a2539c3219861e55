#include "plan/fusion/op_chain.hpp"

#include <algorithm>

namespace fleetfft {

bool OpChain::take(const std::shared_ptr<const PointwiseOp>& op) {
  if (recipe.count == kernels::kMaxFormulas || (recipe.count > 0 && (recipe.solves() || !op->rows.empty())))
    return false;
  kernels::FormulaRecipe formula = op->recipe;
  formula.scaled = op->scales != std::array{1.0, 1.0};
  if (!formula.joins_fields()) {
    formula.repeats = recipe.outputs;
  } else if (std::none_of(steps.begin(), steps.end(), [](const auto& step) { return step->recipe.joins_fields(); })) {
    // The formulas so far took each field alone, and now get them all at once.
    recipe.inputs = formula.inputs;
    for (int earlier = 0; earlier < recipe.count; ++earlier) recipe.formulas[earlier].repeats = formula.inputs;
  }
  recipe.outputs = formula.outputs * formula.repeats;
  recipe.formulas[recipe.count++] = formula;
  name += (steps.empty() ? "" : " and ") + op->name;
  steps.push_back(op);
  stored.emplace_back();
  return true;
}

bool OpChain::has_batches() const {
  return std::ranges::any_of(steps, [](const auto& step) { return step->code.batch != nullptr; });
}

Sweep op_fused(const Sweep& first, const Sweep& second, const OpChain& op) {
  Sweep sweep = first;
  sweep.after = second.after;
  sweep.paired[kernels::kOut] = second.paired[kernels::kOut];
  sweep.op = std::make_shared<OpChain>(op);
  sweep.kind = PassKind::op_fused;
  sweep.parts = {first, second};
  sweep.parts[0].recipe.maps[kernels::kOut].in_shared = sweep.parts[1].recipe.maps[kernels::kIn].in_shared = 1;
  // An op that loads from memory gives each output tiles of its own, which all read the inputs and so cannot replace
  // them.
  sweep.in_place = !first.is_copy() || second.is_copy() || op.recipe.outputs == 1;
  return sweep;
}

}  // namespace fleetfft
