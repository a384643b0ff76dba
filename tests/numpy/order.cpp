#include "driver.hpp"

namespace versus {

void add_order() {
  add<b1, i1, u8, f4, f8, c8>(
      "sort", [](Case& test, const auto& x) { test.give(ts::sort(x, test.axis())); });
  add<b1, i1, i8, f4, c16>(
      "argsort", [](Case& test, const auto& x) { test.give(ts::argsort(x, test.axis())); });
  add<Of<f4, f8>, Of<i2, u1>, Of<c8, c8>, Of<i4, Plain<f8>>>(
      "searchsorted", [](Case& test, const auto& sorted, const auto& values) {
        test.give(ts::searchsorted(sorted, values,
                                   test.number() != 0 ? ts::Side::right : ts::Side::left));
      });
  add<u1, i4, Of<i8, f4>>("bincount", [](Case& test, const auto&... x) {
    test.give(ts::bincount(x..., test.number()));
  });
  const auto give = [](Case& test, const auto& histogram) {
    test.give(histogram.counts), test.give(histogram.edges);
  };
  add<i2, f8>("histogram",
              [give](Case& test, const auto& x) { give(test, ts::histogram(x, test.number())); });
  add<Of<f4, f8>, Of<f4, f8, f4>>("histogram_between", [give](Case& test, const auto&... x) {
    give(test, ts::histogram(x...));
  });
}

}  // namespace versus
