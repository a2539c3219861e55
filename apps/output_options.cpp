#include "output_options.hpp"

#include <CLI/CLI.hpp>
#include <numbers>

#include "support/fail.hpp"

namespace fleetfft {

std::vector<double> OutputOptions::box_for(const Shape& shape, const std::vector<double>& inherited) const {
  std::vector<double> lengths = box.empty() ? inherited : box;
  if (lengths.size() <= 1) lengths.resize(shape.size(), lengths.empty() ? 2 * std::numbers::pi : lengths.front());
  if (lengths.size() != shape.size())
    refuse("--box has {} lengths, but the shape {} has {} axes; give one for each, or one for all", box.size(),
           name_of(shape), shape.size());
  return lengths;
}

void add_output_options(CLI::App& command, OutputOptions& options) {
  command.add_option("OUT", options.field, "A new file; the dataset is /field unless named")
      ->type_name("FILE[:DATASET]")
      ->required();
  add_text_option(
      command, "--box", "Lx,Ly,Lz", [&options](const std::string& text) { options.box = parse_box(text); },
      "Lengths of the domain to record, as in 1,2.5,2pi (default: the input's, else 2pi each)");
  command.add_flag("--overwrite", options.overwrite, "Replace OUT, if it holds no other dataset");
}

}  // namespace fleetfft
