#include "cuda/compiler.hpp"

#include <fmt/format.h>
#include <nvrtc.h>

#include <cstdlib>
#include <iterator>
#include <memory>
#include <sstream>
#include <vector>

#include "cuda/kernel_sources.hpp"
#include "cuda/recipe_text.hpp"
#include "plan/fusion/op_chain.hpp"
#include "support/fail.hpp"

namespace fleetfft {
namespace {

constexpr const char* kUserFile = "user code";
constexpr const char* kFlags = "--std=c++20 --device-as-default-execution-space --minimal --ptxas-options=--verbose";

void check_nvrtc(nvrtcResult status, const char* call) {
  if (status != NVRTC_SUCCESS) fail(Status::failure, "{} failed: {}", call, nvrtcGetErrorString(status));
}

std::string toolchain_name() {
  int major = 0;
  int minor = 0;
  check_nvrtc(nvrtcVersion(&major, &minor), "nvrtcVersion");
  std::string sources;
  for (const KernelSource& source : kernel_sources()) sources += fmt::format("{}\n{}", source.name, source.text);
  return fmt::format("NVRTC {}.{}, sources {:016x}", major, minor, std::hash<std::string>{}(sources));
}

std::string heading(int architecture) {
  static const std::string toolchain = toolchain_name();
  return fmt::format("// --gpu-architecture=sm_{} {}{}\n// {}\n", architecture, kFlags,
                     wants_line_info() ? " --generate-line-info" : "", toolchain);
}

std::string unqualified_name(auto enumerator) {
  const std::string name = recipe_text::qualified_name(enumerator);
  return name.substr(name.rfind(':') + 1);
}

// What a sweep computes, as a word of a kernel's name.
std::string name_of_work(const kernels::SweepRecipe& sweep) {
  using kernels::PrePost;
  const auto& [in, out] = sweep.maps;
  if (sweep.operation == kernels::Operation::copy)
    return in.prepost == PrePost::none ? "copy" : unqualified_name(in.prepost);
  if (sweep.type != 0) return fmt::format("{}{}_", sweep.sine != 0 ? "dst" : "dct", sweep.type);
  if (sweep.operation == kernels::Operation::convolve && sweep.applies_op == 0)
    return in.chirps != 0 ? "bluestein" : "conv";
  if (out.prepost == PrePost::real_post || in.element == kernels::Element::real) return "r2c";
  return in.prepost == PrePost::real_pre || out.element == kernels::Element::real ? "c2r" : "dft";
}

}  // namespace

std::string kernel_name(const kernels::PassRecipe& recipe) {
  std::string work;
  int bits = 8 * recipe.real_bytes;
  // An op without outputs, such as a shell sum, has an empty second sweep.
  for (int index = 0; index < recipe.sweep_count() && recipe.sweeps[index].length != 0; ++index) {
    const kernels::SweepRecipe& sweep = recipe.sweeps[index];
    const bool is_factor = sweep.operation != kernels::Operation::copy && sweep.points < sweep.dft_length;
    const std::string size = sweep.row_points != 0
                                 ? fmt::format("{}x{}", sweep.length / sweep.row_points, sweep.row_points)
                             : is_factor ? fmt::format("{}of{}", sweep.points, sweep.length)
                                         : std::to_string(sweep.length);
    work += fmt::format("_{}{}", name_of_work(sweep), size);
    if (sweep.has_op() || (index == 0 && recipe.kind == kernels::PassKind::op_fused))
      for (int formula = 0; formula < recipe.op.count; ++formula)
        work += fmt::format("_{}", unqualified_name(recipe.op.formulas[formula].form));
    if (std::ranges::count(sweep.maps, kernels::Encoding::half, &kernels::MapRecipe::encoding) != 0) bits = 16;
  }
  if (recipe.op.solve.role != kernels::SolveRole::whole)
    work += fmt::format("_{}", unqualified_name(recipe.op.solve.role));
  return fmt::format("fleetfft_{}_f{}{}", unqualified_name(recipe.kind), bits, work);
}

bool wants_line_info() {
  const char* value = std::getenv("FLEETFFT_LINE_INFO");
  return value != nullptr && std::string_view(value) == "1";
}

std::string make_lone_stub(const std::string& name, int architecture) {
  return fmt::format("{}#include \"{}.cuh\"\n", heading(architecture), name);
}

std::string make_stub(const Pass& pass, int architecture) {
  // The user's statements come last, so that a stray brace or macro in them cannot break the kernel's own code.
  std::string declarations;
  std::string definitions;
  for (int formula = 0; pass.op && formula < pass.op->recipe.count; ++formula) {
    const PointwiseOp& step = *pass.op->steps[formula];
    if (step.recipe.form != kernels::OpForm::code) continue;
    const std::string head = fmt::format(
        "template <>\nKERNEL_INLINE void fleetfft::user::apply<{}>(const Site& at, const Complex* in, Complex* out)",
        formula);
    declarations += head + ";\n";
    definitions += fmt::format("{} {{\n#line 1 \"{}\"\n{}\n}}\n", head, kUserFile, step.code.source);
  }
  return fmt::format(R"({}#include "recipe.cuh"
namespace fleetfft::kernels {{
constexpr PassRecipe kRecipe{};
}}
#define FLEETFFT_KERNEL_NAME {}
#include "user_code.cuh"
{}#include "gpu.cuh"
{})",
                     heading(architecture), recipe_text::initializer(pass.recipe), kernel_name(pass.recipe),
                     declarations, definitions);
}

Compiled compile(const std::string& stub) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const KernelSource& source : kernel_sources()) {
    names.push_back(source.name);
    texts.push_back(source.text);
  }
  nvrtcProgram program = nullptr;
  check_nvrtc(
      nvrtcCreateProgram(&program, stub.c_str(), "stub.cu", static_cast<int>(names.size()), texts.data(), names.data()),
      "nvrtcCreateProgram");
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, nvrtcDestroyProgram);

  std::istringstream first_line(stub.substr(3, stub.find('\n') - 3));
  const std::vector<std::string> flags(std::istream_iterator<std::string>(first_line), {});
  std::vector<const char*> options(flags.size());
  std::ranges::transform(flags, options.begin(), [](const std::string& flag) { return flag.c_str(); });
  const nvrtcResult status = nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());

  Compiled compiled;
  std::size_t bytes = 0;
  check_nvrtc(nvrtcGetProgramLogSize(program, &bytes), "nvrtcGetProgramLogSize");
  compiled.log.resize(bytes - 1);
  check_nvrtc(nvrtcGetProgramLog(program, compiled.log.data()), "nvrtcGetProgramLog");
  if (status != NVRTC_SUCCESS && compiled.log.find(kUserFile) != std::string::npos)
    refuse("the user code does not compile:\n{}", compiled.log);
  if (status != NVRTC_SUCCESS)
    fail(Status::failure, "NVRTC cannot compile a kernel with {}: {}\n{}", flags.front(), nvrtcGetErrorString(status),
         compiled.log);
  check_nvrtc(nvrtcGetCUBINSize(program, &bytes), "nvrtcGetCUBINSize");
  compiled.cubin.resize(bytes);
  check_nvrtc(nvrtcGetCUBIN(program, compiled.cubin.data()), "nvrtcGetCUBIN");
  return compiled;
}

}  // namespace fleetfft
