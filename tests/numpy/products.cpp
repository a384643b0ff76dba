// The linear algebra that is built on products and factorisations.

#include <tenspace/linalg/linalg.hpp>

#include "driver.hpp"

namespace versus {
namespace {

/// An order in halves, or ±∞.
double norm_order(Case& test) {
  const Index halves = test.number();
  return std::abs(halves) == 99 ? static_cast<double>(halves) * HUGE_VAL
                                : static_cast<double>(halves) / 2;
}

void add_contractions() {
  add<f8, Of<f4, f4>, Of<c16, f8>, Of<i2, i2>, Of<f8, f8, f8>>(
      "einsum", [](Case& test, const auto&... x) {
        const std::vector<Index> codes = test.list();
        test.give(ts::einsum(std::string(codes.begin(), codes.end()), x...));
      });
  add<Of<f8, f8>>("tensordot", [](Case& test, const auto& a, const auto& b) {
    const ts::Axes of_a = test.axes();
    test.give(ts::tensordot(a, b, of_a, test.axes()));
  });
  add<Of<c16, f8>, Of<i2, i2>>("vecdot", [](Case& test, const auto& a, const auto& b) {
    test.give(ts::vecdot(a, b, test.axis()));
  });
  add<Of<f8, i2>>("cross", [](Case& test, const auto& a, const auto& b) {
    test.give(ts::cross(a, b, test.axis()));
  });
  add<Of<f8, i2>>("kron",
                  [](Case& test, const auto& a, const auto& b) { test.give(ts::kron(a, b)); });
  add<Of<f8, i2>>("flat_outer",
                  [](Case& test, const auto& a, const auto& b) { test.give(ts::outer(a, b)); });
  add<i2>("trace", [](Case& test, const auto& a) { test.give(ts::trace(a, test.number())); });
  add<f8>("diag", [](Case& test, const auto& a) { test.give(ts::diag(a, test.number())); });
  add<f8, i2>("matrix_power",
              [](Case& test, const auto& a) { test.give(ts::matrix_power(a, test.number())); });
  add<f4, c16>("cov", [](Case& test, const auto& x) {
    test.give(ts::cov(x, {.rowvar = test.number() != 0, .ddof = test.number()}));
  });
}

void add_norms() {
  add<f8, c8>("vector_norm", [](Case& test, const auto& x) {
    const auto norm = ts::vector_norm.with_ord(norm_order(test));
    test.has_number() ? test.give(norm(x, test.axes())) : test.give(norm(x));
  });
  add<f8>("matrix_norm", [](Case& test, const auto& a) {
    test.give(ts::matrix_norm(a));
    test.give(ts::matrix_norm(a, ts::MatrixNorm::nuclear));
    test.give(ts::matrix_norm(a, norm_order(test)));
  });
}

void add_factored() {
  add<f4, f8, c8, c16>("det", [](Case& test, const auto& a) { test.give(ts::det(a)); });
  add<f8, c16>("slogdet", [](Case& test, const auto& a) {
    const auto [sign, size] = ts::slogdet(a);
    test.give(sign), test.give(size);
  });
  add<Of<f4, f4>, Of<c16, f8>>("lu_solve", [](Case& test, const auto& a, const auto& b) {
    test.give(ts::lu_solve(ts::lu_factor(a), b));
  });
  add<Of<f4, f4>, Of<c16, f8>>("cho_solve", [](Case& test, const auto& a, const auto& b) {
    test.give(ts::cho_solve(ts::cho_factor(a), b));
  });
  add<Of<f8, f8>, Of<c8, c8>>("solve_triangular", [](Case& test, const auto& a, const auto& b) {
    test.give(ts::solve_triangular(
        a, b, {test.number() != 0, test.number() != 0, static_cast<ts::Op>(test.number())}));
  });
  add<f8, c8>("pinv", [](Case& test, const auto& a) {
    test.give(ts::pinv(a, {.rtol = 1e-3}));
    test.give(ts::matrix_rank(a, {.rtol = 1e-3}));
  });
  add<Of<c16, f8>>("lstsq", [](Case& test, const auto& a, const auto& b) {
    const auto [x, residuals, rank, s] = ts::lstsq(a, b, {.rtol = 1e-3});
    test.give(x), test.give(residuals), test.give(rank), test.give(s);
  });
}

}  // namespace

void add_derived_algebra() {
  add_contractions();
  add_norms();
  add_factored();
  const auto options_of = [](Case& test) {
    return ts::FftOptions{test.number(), test.axis(), static_cast<ts::FftNorm>(test.number())};
  };
  add<c16>("hfft", [=](Case& test, const auto& x) { test.give(ts::hfft(x, options_of(test))); });
  add<f8>("ihfft", [=](Case& test, const auto& x) { test.give(ts::ihfft(x, options_of(test))); });
}

}  // namespace versus
