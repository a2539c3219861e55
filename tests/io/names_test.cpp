#include <cstdlib>
#include <fstream>

#include "io/field_name.hpp"
#include "io/selection.hpp"
#include "tests/io/files.hpp"

namespace fleetfft::test {
namespace {

using io::parse_selection;
using io::Selection;
using FieldNames = InScratchFolder;

std::string parts_of(const std::string& text) {
  const io::FieldName name = io::parse_field_name(text);
  return name.file.string() + " | " + name.dataset + " | " + name.selection.value_or("none");
}

TEST_F(FieldNames, SplitIntoFileDatasetAndSelection) {
  EXPECT_EQ(parts_of("run.h5"), "run.h5 |  | none");
  EXPECT_EQ(parts_of("run.h5:/u"), "run.h5 | /u | none");
  EXPECT_EQ(parts_of("run:u"), "run | /u | none");
  EXPECT_EQ(parts_of("out/run.h5:tasks//u/"), "out/run.h5 | /tasks/u | none");
  EXPECT_EQ(parts_of("run.h5:/tasks/u[0,1:5:2]"), "run.h5 | /tasks/u | 0,1:5:2");
  EXPECT_EQ(parts_of("run.h5[::2]"), "run.h5 |  | ::2");
}

TEST_F(FieldNames, MayHoldColonsAndBrackets) {
  std::filesystem::create_directory("day:1");
  std::ofstream("12:00[a]") << "exists";
  EXPECT_EQ(parts_of("12:00[a]"), "12:00[a] |  | none");
  EXPECT_EQ(parts_of("12:00[a]:t:1[0]"), "12:00[a] | /t:1 | 0");
  EXPECT_EQ(parts_of("day:1/new"), "day:1/new |  | none");
  EXPECT_EQ(parts_of("new-12:00.h5"), "new-12:00.h5 |  | none");
  EXPECT_EQ(parts_of("day:1/new-12:00.h5:/t:1"), "day:1/new-12:00.h5 | /t:1 | none");
}

TEST_F(FieldNames, ExpandAQuotedHome) {
  setenv("HOME", "/home/someone", /*overwrite=*/1);
  EXPECT_EQ(parts_of("~/run.h5:/u[0]"), "/home/someone/run.h5 | /u | 0");
}

TEST_F(FieldNames, AreRefusedWhereMalformed) {
  EXPECT_CONTAINS(error_of([] { io::parse_field_name(":/u"); }), "names no file");
  EXPECT_CONTAINS(error_of([] { io::parse_field_name("run.h5:/u[0][1]"); }), "give one selection");
}

TEST(Selections, SliceAsNumPyDoes) {
  // What Python's range(10)[text] gives.
  const std::vector<std::pair<std::string, io::Slice>> cases{
      {"", {0, 1, 10}},        {"2:", {2, 1, 8}},      {":-3", {0, 1, 7}},     {"1:8:3", {1, 3, 3}},
      {"-99:99", {0, 1, 10}},  {"::-1", {9, -1, 10}},  {"7:2:-2", {7, -2, 3}}, {"99:-99:-4", {9, -4, 3}},
      {" 3 : 4 ,", {3, 1, 1}}, {"4", {4, 1, 1, true}}, {"-1", {9, 1, 1, true}}};
  for (const auto& entry : cases) EXPECT_EQ(parse_selection(entry.first, {10}), Selection{entry.second}) << entry.first;
}

TEST(Selections, FillTheAxesLeftOut) {
  const auto shape_of = [](const std::string& text) { return io::selected_shape(parse_selection(text, {2, 3, 4, 5})); };
  EXPECT_EQ(shape_of("0,1"), (Shape{4, 5}));
  EXPECT_EQ(shape_of("...,0"), (Shape{2, 3, 4}));
  EXPECT_EQ(shape_of("1,...,::2"), (Shape{3, 4, 3}));
  EXPECT_EQ(shape_of("0,0,0,:,..."), (Shape{5}));
}

TEST(Selections, AreRefusedByCause) {
  const std::vector<std::pair<std::string, std::string>> cases{{"0,6", "index 6 is outside axis 1"},
                                                               {"-5", "index -5 is outside axis 0"},
                                                               {"0,0,0", "has 3 indices"},
                                                               {"3:3", "selects nothing"},
                                                               {"::0", "step of 0"},
                                                               {"...,...", "more than one '...'"},
                                                               {"1.5", "'1.5' in the selection"},
                                                               {",1", "'' in the selection"}};
  for (const auto& entry : cases)
    EXPECT_CONTAINS(error_of([&] { parse_selection(entry.first, {4, 6}); }), entry.second);
}

}  // namespace
}  // namespace fleetfft::test
