#include <tenspace/linalg/linalg.hpp>

#include "driver.hpp"

namespace versus {
namespace {

template <class F>
void add_for_floating(const std::string& name, const F& f) {
  add<f4, f8, c8, c16>(name, f);
}

template <class F>
void add_for_pairs(const std::string& name, const F& f) {
  add<Of<f4, f4>, Of<f8, f8>, Of<c8, c8>, Of<c16, c16>, Of<f4, c16>>(name, f);
}

/// Gives `call()`, or if the case has one more operand, what `call(out)` leaves in that.
template <class Call>
void give_new_or_into(Case& test, const Call& call) {
  if (!test.has_operand()) return test.give(call());
  using Result = decltype(call());
  const auto out = test.tensor<ts::value_t<Result>, ts::execution_space_t<Result>>();
  call(out);
  test.give(test.base_of(out));
}

template <class... Types, class Transform>
void add_transform(const Transform& transform) {
  add<Types...>(transform.name, [transform](Case& test, const auto& x) {
    const ts::FftnOptions options{test.list(), test.axes(),
                                  static_cast<ts::FftNorm>(test.number())};
    give_new_or_into(test, [&](const auto&... out) { return transform(x, out..., options); });
    test.give(x);
  });
}

}  // namespace

void add_algebra() {
  add_for_pairs("matmul", [](Case& test, const auto& a, const auto& b) {
    give_new_or_into(test, [&](const auto&... out) { return ts::matmul(a, b, out...); });
  });
  add_for_pairs("matvec", [](Case& test, const auto& a, const auto& x) {
    test.give(ts::matvec(a, x, static_cast<ts::Op>(test.number())));
  });
  add_for_pairs("solve",
                [](Case& test, const auto& a, const auto& b) { test.give(ts::solve(a, b)); });
  add_for_floating("inv", [](Case& test, const auto& a) { test.give(ts::inv(a)); });
  add_for_floating("cholesky", [](Case& test, const auto& a) { test.give(ts::cholesky(a)); });
  add_for_floating("eigvalsh", [](Case& test, const auto& a) { test.give(ts::eigvalsh(a)); });
  add_for_floating("svdvals", [](Case& test, const auto& a) { test.give(ts::svdvals(a)); });
  add_for_floating("qr", [](Case& test, const auto& a) {
    const auto [q, r] = ts::qr(a, {.complete = test.number() != 0});
    test.give(ts::matmul(q, r));
  });
  add<f8>("tril", [](Case& test, const auto& a) { test.give(ts::tril(a, test.number())); });
  add<f8>("triu", [](Case& test, const auto& a) { test.give(ts::triu(a, test.number())); });
  add_transform<c8, c16, f4, i2>(ts::fftn);
  add_transform<c8, c16>(ts::ifftn);
  add_transform<f4, f8>(ts::rfftn);
  add_transform<c8, c16>(ts::irfftn);
}

}  // namespace versus
