#include "io/conventions.hpp"

#include "io/attributes.hpp"
#include "tests/io/files.hpp"

namespace fleetfft::test {
namespace {

using io::Conventions;

class RecordedSpectrum : public InScratchFolder {
 protected:
  RecordedSpectrum() {
    write_dataset("s.h5", "/s", {{4, 4, 10}, {}}, compound_type(H5T_IEEE_F32LE));
    dataset = open_dataset("s.h5", "/s", H5F_ACC_RDWR);
    io::write_conventions(dataset, spectrum);
  }

  template <class Value>
  void replace(const char* attribute, const Value& value) {
    H5Adelete(dataset, attribute);
    io::write_attribute(dataset, attribute, value);
  }

  std::string read_error() const {
    return error_of([&] { io::read_conventions(dataset); });
  }

  std::optional<Conventions> select(const std::string& text) const {
    return io::select_conventions(spectrum, io::parse_selection(text, spectrum.stored_shape()));
  }

  const std::vector<Kind> kinds{Kind::dct2, Kind::dft};
  const Conventions spectrum{true, Domain::real, {4, 7, 10}, {1, 2, 3}, {2, 1}, kinds, {10, 6}, Norm::ortho};
  io::Handle dataset;
};

TEST_F(RecordedSpectrum, HasTheAttributesOfFormatOne) {
  EXPECT_EQ(io::read_integers(dataset, "fleetfft_format"), Shape{1});
  EXPECT_EQ(io::read_text(dataset, "content"), "spectrum");
  EXPECT_EQ(io::read_text(dataset, "domain"), "real");
  EXPECT_EQ(io::read_integers(dataset, "real_shape"), (Shape{4, 7, 10}));
  EXPECT_EQ(io::read_integers(dataset, "axes"), (Shape{2, 1}));
  EXPECT_EQ(io::read_text(dataset, "kinds"), "dct2,dft");
  EXPECT_EQ(io::read_integers(dataset, "lengths"), (Shape{10, 6}));
  EXPECT_EQ(io::read_text(dataset, "norm"), "ortho");
  EXPECT_EQ(io::read_reals(dataset, "box"), (std::vector<double>{1, 2, 3}));
  EXPECT_EQ(io::read_conventions(dataset), spectrum);
}

TEST_F(RecordedSpectrum, MayBeEditedWithVariableLengthText) {
  const io::Handle type(H5Tcopy(H5T_C_S1), "copy a type");
  H5Tset_size(type, H5T_VARIABLE);
  H5Adelete(dataset, "norm");
  const char* text = "forward";
  H5Awrite(io::Handle(H5Acreate2(dataset, "norm", type, io::make_space({}), H5P_DEFAULT, H5P_DEFAULT), "edit"), type,
           &text);
  EXPECT_EQ(io::read_conventions(dataset).value().norm, Norm::forward);
}

TEST_F(RecordedSpectrum, IsRefusedWhereItCouldBeMisread) {
  replace("lengths", Shape{10, 9});
  EXPECT_CONTAINS(read_error(), "its shape is 4x4x10");
  replace("lengths", Shape{10});
  EXPECT_CONTAINS(read_error(), "2, 2 and 1 entries");
  replace("kinds", std::string("dft,wavelet"));
  EXPECT_CONTAINS(read_error(), "'wavelet'");
  replace("axes", Shape{3});
  EXPECT_CONTAINS(read_error(), "axes holds 3");
  replace("fleetfft_format", Index{2});
  EXPECT_CONTAINS(read_error(), "use a newer fleetfft");
}

TEST_F(RecordedSpectrum, FollowsASelectionAlongOtherAxes) {
  EXPECT_EQ(select("..."), spectrum);
  EXPECT_EQ(select("1"), (Conventions{true, Domain::real, {7, 10}, {2, 3}, {1, 0}, kinds, {10, 6}, Norm::ortho}));
  EXPECT_EQ(select(":2"),
            (Conventions{true, Domain::real, {2, 7, 10}, {0.5, 2, 3}, {2, 1}, kinds, {10, 6}, Norm::ortho}));
  EXPECT_EQ(select("...,:5"), std::nullopt);
}

}  // namespace
}  // namespace fleetfft::test
