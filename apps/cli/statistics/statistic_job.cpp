#include "cli/statistics/statistic_job.hpp"

#include <algorithm>
#include <variant>

#include "io/text.hpp"
#include "streaming/layout_axes.hpp"
#include "support/fail.hpp"

namespace fleetfft {
namespace {

Window parse_window(const std::string& text, const std::string& option) {
  const std::vector<std::string> schemes{"none", "ngp", "cic", "tsc", "pcs"};
  Window window;
  for (const std::string& word : split_list(text, ",")) {
    const auto scheme = std::find(schemes.begin(), schemes.end(), word);
    if (word == "hann")
      window.hann = true;
    else if (scheme != schemes.end() && window.assignment_order == 0)
      window.assignment_order = static_cast<int>(scheme - schemes.begin());
    else
      refuse("{} is '{}'; give hann, or one of ngp, cic, tsc and pcs, or both as in hann,cic", option, text);
  }
  return window;
}

int parse_mu_bins(const std::string& text) {
  const int count = io::parse_number<int>(text).value_or(0);
  if (count < 2) refuse("--mu-bins is '{}'; give a count of 2 or more", text);
  return count;
}

std::vector<const Series*> series_of(const std::deque<InputField>& fields) {
  std::vector<const Series*> all;
  for (const InputField& field : fields)
    for (const Series* series : field.series()) all.push_back(series);
  return all;
}

class StatisticJob {
 public:
  StatisticJob(const Communicator& world, const StatisticOptions& options, const StatisticInput& input,
               const Statistic& statistic)
      : options_(options),
        statistic_(statistic),
        fields_(input.fields()),
        first_(input.first()),
        element_(input.element()),
        arrays_(statistic.joins_fields ? 1 : fields_.size()),
        plan_options_(first_.plan_options()),
        job_(world, options, series_of(fields_)) {
    if (options.table) output_.emplace(world, *options.table, "/" + statistic.name, job_.overwrite_rules());
    if (statistic.joins_fields) plan_options_.fields *= std::ssize(fields_);
    plan_options_.norm = Norm::forward;  // amplitudes, whose squares are as far from overflow as the field's
  }

  void run() {
    job_.run([&] { run_resident(); }, [&] { run_streamed(); });
  }

 private:
  struct Snapshot {
    Index index;
    std::vector<InputField> fields{};                // as in `fields_`
    std::vector<FieldConditioning> conditionings{};  // one for each
  };

  Options forward_only() const {
    Options options = plan_options_;
    options.directions = Directions::forward;
    return options;
  }

  // The transform is in place, so that a field needs no second buffer.
  void run_resident() {
    Options options = forward_only();
    options.in_place = true;
    options.memory_limit = (options.memory_limit + arrays_ - 1) / arrays_;
    Plan plan(job_.world().handle(), first_.shape(), element_.domain, element_.precision, options);
    std::vector<Shells> sums;
    std::size_t bytes = arrays_ * plan.description().field_bytes + plan.description().workspace_bytes;
    for (const ShellOptions& shells : statistic_.sums)
      bytes += sums.emplace_back(plan.make_shells(shells)).workspace_bytes();
    job_.require_within_limit(bytes);
    std::vector<Buffer> inputs(2);
    job_.world().agree([&] { std::generate_n(inputs.begin(), arrays_, [&] { return plan.make_field(); }); });

    job_.pipeline(inputs, [&](Index which, const std::vector<Buffer>& buffers) {
      const Snapshot snapshot = begin_reading(which, points_in(plan.field_layout()));
      for (std::size_t array = 0; array < arrays_; ++array)
        read(snapshot, array, job_.region(buffers[array], plan.field_layout(), element_));
      return [&, snapshot, data = std::array{buffers[0].data(), buffers[arrays_ - 1].data()}] {
        job_.begin_computing();
        for (std::size_t array = 0; array < arrays_; ++array) plan.forward(data[array], data[array]);
        report(snapshot, [&](std::size_t index) {
          return sums[index](data[0], statistic_.sums[index].cross ? data[1] : nullptr);
        });
      };
    });
    finish(plan.summary());
    for (Shells& shells : sums) shells.close();
    plan.close();
  }

  void run_streamed() {
    const StreamedTransform transform = job_.plan_streaming(first_.shape(), element_, forward_only());
    std::vector<std::variant<ModePass, Shells>> sums;
    for (const ShellOptions& shells : statistic_.sums) {
      if (ModePass::can_sum(shells))
        sums.emplace_back(ModePass(job_.streaming(), first_.shape(), element_, plan_options_, shells));
      else
        sums.emplace_back(Shells(job_.world().handle(), first_.shape(), element_.domain, element_.precision, shells,
                                 StreamedTransform::on_the_host(plan_options_)));
    }
    job_.for_each_snapshot([&](Index which) {
      std::vector<HostArray> spectra;
      const Snapshot snapshot = begin_reading(which, points_in(transform.field().layout));
      spectra.reserve(arrays_);
      for (std::size_t array = 0; array < arrays_; ++array)
        spectra.push_back(transform.first_pass_forward([&](const Region& slab) { read(snapshot, array, slab); }));
      job_.begin_computing(transform.second_pass_points() * std::ssize(spectra));
      for (HostArray& spectrum : spectra) transform.second_pass(Direction::forward, spectrum);
      report(snapshot, [&](std::size_t index) {
        if (const auto* pass = std::get_if<ModePass>(&sums[index])) return pass->sum(spectra.front(), spectra.back());
        auto& on_host = std::get<Shells>(sums[index]);
        for (HostArray& spectrum : spectra) spectrum.rearrange(on_host.summation().description().input);
        return on_host(spectra.front().data(), statistic_.sums[index].cross ? spectra.back().data() : nullptr);
      });
    });
    finish(transform.summary());
  }

  void read(const Snapshot& snapshot, std::size_t array, const Region& region) {
    if (!statistic_.joins_fields) return snapshot.fields[array].read(job_, region);
    Index first = 0;
    for (const InputField& field : snapshot.fields) {
      field.read(job_, region.as(some_fields(region.layout, first, field.components())));
      first += field.components();
    }
  }

  Snapshot begin_reading(Index which, Index points_per_array) {
    job_.begin_reading(points_per_array * static_cast<Index>(arrays_));
    Snapshot snapshot{which};
    for (const InputField& field : fields_) snapshot.fields.push_back(field.snapshot(which));
    Needs needs{.element = element_,
                .axes = first_.transformed_axes(),
                .centring = options_.window.hann     ? Centring::always
                            : statistic_.needs_means ? Centring::exact
                                                     : Centring::approximate,
                .degree = statistic_.degree};
    std::vector<std::vector<Assessment>> assessments;
    assessments.reserve(fields_.size());
    for (const InputField& field : snapshot.fields) assessments.push_back(field.assess(job_.world(), needs));

    // The cross power of the means needs those of both fields, even where only one is large.
    const auto has_offsets = [](const Assessment& assessment) { return assessment.offsets.has_value(); };
    const bool needs_all_means =
        fields_.size() == 2 && statistic_.needs_means &&
        (std::ranges::any_of(assessments.front(), has_offsets) || std::ranges::any_of(assessments.back(), has_offsets));
    needs.centring = Centring::always;
    for (std::size_t index = 0; index < fields_.size(); ++index) {
      const InputField& field = snapshot.fields[index];
      if (needs_all_means && !std::ranges::all_of(assessments[index], has_offsets))
        assessments[index] = field.assess(job_.world(), needs);
      const Adjustment window = options_.window.hann ? hann_window(field.readers().front()->shape(),
                                                                   field.stored_axes(needs.axes), element_.domain)
                                                     : Adjustment();
      snapshot.conditionings.push_back(field.condition(job_, std::move(assessments[index]), needs, window));
    }
    return snapshot;
  }

  static std::complex<double> power_of_offsets(const Snapshot& snapshot) {
    const std::optional<Means>& first = snapshot.conditionings.front().offsets;
    const std::optional<Means>& second = snapshot.conditionings.back().offsets;
    std::complex<double> sum = 0;
    if (first && second)
      for_each_point(first->box(), [&](const Point& point) { sum += first->at(point) * std::conj(second->at(point)); });
    return sum;
  }

  // CSV is printed at once, so that the rows so far survive a later failure.
  void report(const Snapshot& snapshot, const std::function<std::vector<Shell>(std::size_t index)>& sum) {
    Measurement measurement{
        {},
        {snapshot.conditionings.front().exponent.value_or(0), snapshot.conditionings.back().exponent.value_or(0)},
        statistic_.needs_means ? power_of_offsets(snapshot) : 0};
    for (std::size_t index = 0; index < statistic_.sums.size(); ++index) measurement.sums.push_back(sum(index));
    io::Table table = statistic_.tabulate(std::move(measurement));
    if (options_.each) {
      table.columns.insert(table.columns.begin(), {"index", io::Table::Style::integer});
      for (std::vector<double>& row : table.rows) row.insert(row.begin(), static_cast<double>(snapshot.index));
    }
    job_.begin_writing(0);
    job_.progress().erase();
    job_.world().agree([&] {
      if (job_.world().rank() != 0) return;
      if (output_) {
        results_.columns = table.columns;
        results_.rows.insert(results_.rows.end(), table.rows.begin(), table.rows.end());
        return;
      }
      const std::string csv = (snapshot.index == 0 ? table.csv_header() : "") + table.csv_rows();
      if (std::fputs(csv.c_str(), stdout) < 0 || std::fflush(stdout) != 0)
        fail(Status::failure, "cannot write to standard output");
    });
  }

  void finish(const std::string& placement) {
    job_.close_inputs();
    if (output_) output_->publish(results_);
    job_.finish(statistic_.name + " of " + first_.text() + (output_ ? " -> " + output_->name() : ""), placement);
  }

  const StatisticOptions& options_;
  const Statistic& statistic_;
  const std::deque<InputField>& fields_;
  const InputField& first_;
  const ElementType element_;
  const std::size_t arrays_;
  Options plan_options_;
  FileJob job_;
  std::optional<io::TableWriter> output_;
  io::Table results_;  // for that output, on rank 0
};

}  // namespace

void add_statistic_options(CLI::App& command, StatisticOptions& options, const std::string& name,
                           const std::string& bins_help, const std::string& window_help) {
  add_parsed_option(command, "--bins", "BINS", options.bins, std::identity(), bins_help);
  add_parsed_option(command, "--window", "WINDOW", options.window, parse_window, window_help);
  add_repeated_text(command, "--cross", "FIELD", options.cross,
                    "Take the cross " + name + " with this field; repeat it for components in separate datasets");
  add_parsed_option(command, "--cross-window", "WINDOW", options.cross_window, parse_window,
                    "The mass assignment of that field, or none (default: as --window)");
  add_parsed_option(command, "--line-of-sight", "AXIS", options.line_of_sight, std::identity(),
                    "Add the quadrupole and hexadecapole about x, y or z, or about axis 0, 1 or 2");
  add_parsed_option(command, "--mu-bins", "N", options.mu_bins, parse_mu_bins,
                    "In place of those, divide each bin by the cosine of the angle to the line of sight");
  add_field_options(command, options);
  add_parsed_option(command, "OUT", "FILE[:DATASET]", options.table, parse_output,
                    "Write a table in HDF5 instead of CSV; the dataset is /" + name + " unless named");
  add_overwrite_options(command, options.output);
  add_box_option(command, options.output);
  add_common_options(command, options.common);
}

StatisticInput::StatisticInput(const Communicator& world, const StatisticOptions& options) {
  if (!options.table && (options.output.append || options.output.overwrite))
    refuse("--append and --overwrite need an output, as in run.h5:/table; without one, the table is printed as CSV");
  if (options.mu_bins && !options.line_of_sight) refuse("--mu-bins needs --line-of-sight, as in --line-of-sight z");
  if (options.cross_window && options.cross.empty()) refuse("--cross-window needs --cross");
  if (options.cross_window && options.cross_window->hann && !options.window.hann)
    refuse("the Hann window applies to both fields, so give it with --window");

  const InputField& first = fields_.emplace_back(world, options);
  shell_options_ = {.box = first.box(),
                    .cross = !options.cross.empty(),
                    .assignment_order = options.window.assignment_order,
                    .mu_bins = options.mu_bins.value_or(1)};
  if (options.cross_window) shell_options_.other_assignment_order = options.cross_window->assignment_order;
  if (options.line_of_sight)
    shell_options_.line_of_sight = first.axis_named(split_list(*options.line_of_sight, "").front(),
                                                    fmt::format("--line-of-sight is '{}'", *options.line_of_sight));
  if (options.cross.empty()) return;
  io::ReadOptions reading = options.reading;
  reading.imaginary.reset();
  const InputField& other = fields_.emplace_back(world, options, options.cross, reading, &first);
  if (other.shape() != first.shape() || other.components() != first.components() || other.letters() != first.letters())
    refuse("{} is {}, but {} of --cross is {}", first.name(), first.text(), other.name(), other.text());
}

ElementType StatisticInput::element() const {
  const ElementType other = fields_.back().element();
  return {other.domain == Domain::real ? first().element().domain : Domain::complex,
          std::max(first().element().precision, other.precision)};
}

Lattice StatisticInput::lattice(Basis basis) const {
  Shape shape;
  BoxLengths box;
  for (const int axis : first().transformed_axes()) {
    shape.push_back(first().shape()[axis]);
    box.push_back(first().box()[axis]);
  }
  return {shape, box, basis};
}

long double StatisticInput::volume() const {
  long double product = 1;
  for (const int axis : first().transformed_axes()) product *= first().box()[axis];
  return product;
}

Index StatisticInput::copies() const {
  Index points = points_of(first().shape());
  for (const int axis : first().transformed_axes()) points /= first().shape()[axis];
  return points;
}

void measure(const Communicator& world, const StatisticOptions& options, const StatisticInput& input,
             const Statistic& statistic) {
  StatisticJob(world, options, input, statistic).run();
}

}  // namespace fleetfft
