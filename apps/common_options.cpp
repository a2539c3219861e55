#include "common_options.hpp"

#include <CLI/CLI.hpp>
#include <cmath>
#include <numbers>

#include "io/text.hpp"
#include "support/fail.hpp"

namespace fleetfft {
namespace {

// The items of a list, in lower case. A comma may end the list.
std::vector<std::string> split_list(std::string text) {
  if (text.ends_with(',')) text.pop_back();
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return io::split_and_trim(text, "x,");
}

template <class Number>
std::optional<Number> parse_positive(const std::string& text) {
  const std::optional<Number> value = io::parse_number<Number>(text);
  return value && *value > 0 && std::isfinite(*value) ? value : std::nullopt;
}

}  // namespace

Options CommonOptions::plan_options() const {
  return {.backend = backend, .decomposition = decomposition, .grid = grid, .transport = transport};
}

void add_text_option(CLI::App& command, const std::string& name, const std::string& placeholder,
                     const std::function<void(const std::string&)>& take, const std::string& help) {
  command.add_option_function<std::string>(name, take, help)->type_name(placeholder);
}

void add_choice(CLI::App& command, const std::string& name, const std::vector<std::string>& choices,
                const std::function<void(const std::string&)>& choose, const std::string& help) {
  command.add_option_function<std::string>(name, choose, help)->transform(CLI::IsMember(choices, CLI::ignore_case));
}

void add_common_options(CLI::App& command, CommonOptions& options) {
  add_enum_option<Backend>(command, "--backend", options.backend, "Where to compute; auto takes a GPU if there is one");
  add_enum_option<Decomposition>(command, "--decomposition", options.decomposition, "How to split the field");
  add_text_option(
      command, "--grid", "PxQ", [&options](const std::string& text) { options.grid = parse_grid(text); },
      "Ranks along the first and second axis");
  add_enum_option<Transport>(command, "--transport", options.transport, "How ranks exchange data");
  add_enum_option<Precision>(command, "--precision", options.precision, "Precision of the arithmetic and the result");
  command.add_flag("-q,--quiet", options.quiet, "Print no summary");
}

Shape parse_shape(const std::string& text) {
  Shape shape;
  for (const std::string& item : split_list(text)) {
    const auto length = parse_positive<Index>(item);
    if (!length) refuse("'{}' is not a shape: give positive lengths as in 512x512x256, or 512 for a cube", text);
    shape.push_back(*length);
  }
  if (shape.size() > kMaxAxes) refuse("the shape {} has {} axes; the most is {}", text, shape.size(), kMaxAxes);
  if (shape.size() == 1 && text.back() != ',') shape.resize(3, Index{shape[0]});
  return shape;
}

Grid parse_grid(const std::string& text) {
  const std::vector<std::string> items = split_list(text);
  const auto rows = parse_positive<int>(items.front());
  const auto columns = parse_positive<int>(items.back());
  if (items.size() != 2 || !rows || !columns) refuse("'{}' is not a grid: give two positive counts, as in 2x4", text);
  return {*rows, *columns};
}

std::vector<int> parse_integers(const std::string& text, const std::string& option) {
  std::vector<int> integers;
  for (const std::string& item : split_list(text)) {
    const std::optional<int> integer = io::parse_number<int>(item);
    if (!integer) refuse("{} takes integers between commas, as in 1,2, and '{}' is not that", option, text);
    integers.push_back(*integer);
  }
  return integers;
}

std::vector<double> parse_box(const std::string& text) {
  std::vector<double> box;
  for (std::string item : split_list(text)) {
    const bool in_pi = item.ends_with("pi");
    if (in_pi) item = item == "pi" ? "1" : item.substr(0, item.size() - (item.ends_with("*pi") ? 3 : 2));
    const auto length = parse_positive<double>(item);
    if (!length) refuse("'{}' is not a box: give positive lengths as in 1,2.5,2pi, or one for all axes", text);
    box.push_back(in_pi ? *length * std::numbers::pi : *length);
  }
  return box;
}

}  // namespace fleetfft
