#include "driver.hpp"

namespace versus {
namespace {

ts::Order order_of(Case& test) { return test.number() != 0 ? ts::Order::fortran : ts::Order::c; }

void add_views() {
  add<i2>("transpose", [](Case& test, const auto& x) { test.give(x.transpose(test.axes())); });
  add<f4>("reshape", [](Case& test, const auto& x) {
    const ts::NewShape shape(test.list());
    test.give(x.reshape(shape, order_of(test)));
  });
  add<u1>("ravel", [](Case& test, const auto& x) { test.give(ts::ravel(x)); });
  add<c8>("flatten", [](Case& test, const auto& x) { test.give(x.flatten(order_of(test))); });
  add<f8>("squeeze", [](Case& test, const auto& x) {
    test.give(test.has_number() ? ts::squeeze(x, test.axes()) : ts::squeeze(x));
  });
  add<b1>("expand_dims",
          [](Case& test, const auto& x) { test.give(ts::expand_dims(x, test.axis())); });
  add<i4>("moveaxis", [](Case& test, const auto& x) {
    const int from = test.axis();
    test.give(ts::moveaxis(x, from, test.axis()));
  });
  add<i4>("swapaxes", [](Case& test, const auto& x) {
    const int first = test.axis();
    test.give(ts::swapaxes(x, first, test.axis()));
  });
  add<c16>("flip", [](Case& test, const auto& x) { test.give(ts::flip(x, test.axes())); });
  add<u2>("broadcast_to", [](Case& test, const auto& x) {
    test.give(ts::broadcast_to(x, ts::Shape(test.list())));
  });
  add<f4>("diagonal", [](Case& test, const auto& x) {
    const Index offset = test.number();
    const int first = test.axis();
    test.give(ts::diagonal(x, offset, first, test.axis()));
  });
  add<c8, c16>("swap_parts", [](Case& test, const auto& z) {
    ts::tie(z.real(), z.imag()).assign(z.imag(), z.real());
    test.give(test.base_of(z));
  });
}

void add_copies() {
  add<Of<f4, f4, f4>>("concatenate", [](Case& test, const auto& a, const auto& b, const auto& c) {
    test.give(ts::concatenate({a, b, c}, test.axis()));
  });
  add<Of<i1, u2>>("concatenate", [](Case& test, const auto&... x) {
    test.give(ts::concatenate(std::tuple{x...}, test.axis()));
  });
  add<Of<c16, c16>>(
      "stack", [](Case& test, const auto&... x) { test.give(ts::stack({x...}, test.axis())); });
  add<u1, f4, c16>("pad", [](Case& test, const auto& x) {
    const auto mode = static_cast<ts::Pad>(test.number());
    std::vector<ts::PadWidth> widths;
    while (test.has_number()) widths.push_back({test.number(), test.number()});
    test.give(ts::pad(x, widths, mode, 7));
  });
  add<i2, f8>("tile",
              [](Case& test, const auto& x) { test.give(ts::tile(x, ts::Shape(test.list()))); });
  add<b1, f4>("roll", [](Case& test, const auto& x) {
    const std::vector<Index> shifts = test.list();
    test.give(test.has_number() ? ts::roll(x, shifts, test.axes()) : ts::roll(x, shifts[0]));
  });
  add<Of<f4, i8, u1>>("meshgrid", [](Case& test, const auto&... x) {
    std::apply([&](const auto&... grid) { (test.give(grid), ...); },
               test.number() != 0 ? ts::meshgrid(ts::Indexing::ij, x...) : ts::meshgrid(x...));
  });
}

}  // namespace

void add_layouts() {
  add_views();
  add_copies();
  add<b1, i1, i2, i4, i8, u1, u2, u4, u8, f4, f8, c8, c16>(
      "load", [](Case& test, const auto& x) { test.give(x); });
  add<b1, i1, u8, f4, f8, c8, c16>(
      "print", [](Case& test, const auto& x) { test.give_text(ts::to_string(x)); });
}

}  // namespace versus
