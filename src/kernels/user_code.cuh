// The types and functions that the user's CUDA statements can use. The stub makes those statements the body of
// user::apply().
#pragma once

#include "gpu_words.cuh"
#include "pointwise_ops.cuh"

namespace fleetfft::user {

// The part of std::complex that pointwise code needs. A real operand of any type is converted.
template <class T>
class Number {
 public:
  KERNEL_INLINE Number(T re = 0, T im = 0) : re_(re), im_(im) {}
  KERNEL_INLINE T real() const { return re_; }
  KERNEL_INLINE T imag() const { return im_; }

  friend KERNEL_INLINE Number operator-(Number a) { return {-a.re_, -a.im_}; }
  friend KERNEL_INLINE Number operator+(Number a, Number b) { return {a.re_ + b.re_, a.im_ + b.im_}; }
  friend KERNEL_INLINE Number operator-(Number a, Number b) { return {a.re_ - b.re_, a.im_ - b.im_}; }
  friend KERNEL_INLINE Number operator*(Number a, T s) { return {a.re_ * s, a.im_ * s}; }
  friend KERNEL_INLINE Number operator*(T s, Number a) { return a * s; }
  friend KERNEL_INLINE Number operator*(Number a, Number b) {
    return {a.re_ * b.re_ - a.im_ * b.im_, a.re_ * b.im_ + a.im_ * b.re_};
  }
  friend KERNEL_INLINE Number operator/(Number a, T s) { return a * kernels::fast_reciprocal(s); }
  // The divisor is first scaled to about 1, because its square might overflow or underflow.
  friend KERNEL_INLINE Number operator/(Number a, Number b) {
    const T inverse = kernels::fast_reciprocal(::fmax(::fabs(b.re_), ::fabs(b.im_)));
    const Number unit = b * inverse;
    return a * conj(unit) * (inverse * kernels::fast_reciprocal(norm(unit)));
  }
  friend KERNEL_INLINE bool operator==(Number a, Number b) { return a.re_ == b.re_ && a.im_ == b.im_; }
  KERNEL_INLINE Number& operator+=(auto other) { return *this = *this + other; }
  KERNEL_INLINE Number& operator-=(auto other) { return *this = *this - other; }
  KERNEL_INLINE Number& operator*=(auto other) { return *this = *this * other; }
  KERNEL_INLINE Number& operator/=(auto other) { return *this = *this / other; }

  friend KERNEL_INLINE Number conj(Number a) { return {a.re_, -a.im_}; }
  friend KERNEL_INLINE T norm(Number a) { return a.re_ * a.re_ + a.im_ * a.im_; }
  friend KERNEL_INLINE T abs(Number a) { return ::hypot(a.re_, a.im_); }
  friend KERNEL_INLINE T arg(Number a) { return ::atan2(a.im_, a.re_); }
  friend KERNEL_INLINE Number exp(Number a) {
    const kernels::Complex<T> unit = kernels::unit_at(a.im_);
    return Number(unit.re, unit.im) * (a.re_ == 0 ? 1 : ::exp(a.re_));  // a pure phase needs no exponential
  }

 private:
  T re_;
  T im_;
};

using Real = kernels::RecipeReal;
using Complex = Number<Real>;

// The public Site, in the plan's precision.
struct Site {
  int index[kernels::kSpaceAxes];
  int n[kernels::kSpaceAxes];
  Real k[kernels::kSpaceAxes];
  int field;
  Real parameters[kernels::kMaxParameters];
  Real x[kernels::kSpaceAxes];
  Real weight;
  const Complex* stored;
  const Real* tables[kernels::kMaxTables];
  double* sums;
};

// The stub specialises it for each formula that is user code.
template <int Formula>
KERNEL_INLINE void apply(const Site& at, const Complex* in, Complex* out);

}  // namespace fleetfft::user

// Lets user code write std::exp and the like, so that the same statements also compile for the CPU.
namespace std {
using ::abs, ::atan2, ::cos, ::cosh, ::erf, ::exp, ::floor, ::fmax, ::fmin, ::log, ::pow, ::sin, ::sinh, ::sqrt, ::tan;
using ::tanh;
}  // namespace std
