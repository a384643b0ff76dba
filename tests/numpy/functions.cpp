// The functions that are built from others.

#include "driver.hpp"

namespace versus {
namespace {

void add_selection() {
  const auto quantiles = [](const ts::Quantile& quantile) {
    return [quantile](Case& test, const auto& x) {
      std::vector<double> qs;
      for (const Index percent : test.list()) qs.push_back(static_cast<double>(percent) / 100);
      const ts::Axes axes = test.axes();
      const ts::KeepDims keep{test.number() != 0};
      test.give(qs.size() == 1 ? quantile(x, qs[0], axes, keep) : quantile(x, qs, axes, keep));
    };
  };
  add<i2, f4, f8>("quantile", quantiles(ts::quantile));
  add<f8>("nanquantile", quantiles(ts::nanquantile));
  add<i2, f4, f8>("median",
                  [](Case& test, const auto& x) { test.give(ts::median(x, test.axes())); });
  add<f8>("nanmedian", [](Case& test, const auto& x) { test.give(ts::nanmedian(x, test.axes())); });
  add<i2, f4, f8>("partition", [](Case& test, const auto& x) {
    const Index kth = test.number();
    const int axis = test.axis();
    // Within its two parts, the order is open.
    const auto arranged = ts::partition(x, kth, axis);
    const Index place = kth < 0 ? kth + x.shape()[axis] : kth;
    for (const auto& part : ts::split(arranged, {place, place + 1}, axis))
      test.give(ts::sort(part, axis));
    test.give(
        ts::take(ts::take_along_axis(x, ts::argpartition(x, kth, axis), axis), {place}, axis));
  });
}

void add_sets() {
  add<i2, f8, c8>("unique", [](Case& test, const auto& x) { test.give(ts::unique(x)); });
  add<i2, f8>("unique_all", [](Case& test, const auto& x) {
    const auto [values, indices, inverse, counts] = ts::unique_all(x);
    test.give(values), test.give(indices), test.give(inverse), test.give(counts);
    test.give(ts::unique_values(x));
    test.give(ts::unique_counts(x).counts);
    test.give(ts::unique_inverse(x).inverse_indices);
  });
  add<Of<f8, i2>, Of<u8, i2>>("isin",
                              [](Case& test, const auto&... x) { test.give(ts::isin(x...)); });
}

void add_rearranging() {
  add<Of<f8, i8>>("take_along_axis", [](Case& test, const auto& x, const auto& indices) {
    test.give(ts::take_along_axis(x, indices, test.axis()));
  });
  add<Of<f8, i8>>("repeat", [](Case& test, const auto& x, const auto& counts) {
    test.give(test.has_number() ? ts::repeat(x, counts, test.axis()) : ts::repeat(x, counts));
  });
  add<f8>("argwhere", [](Case& test, const auto& x) { test.give(ts::argwhere(x)); });
  add<i8>("unravel_index", [](Case& test, const auto& x) {
    test.give(ts::unravel_index(x, ts::Shape(test.list())));
  });
  add<f8>("unstack", [](Case& test, const auto& x) { test.give(ts::unstack(x, test.axis())); });
  add<f8>("split", [](Case& test, const auto& x) {
    const int axis = test.axis();
    const Index sections = test.number();
    test.give(test.has_number() ? ts::split(x, test.list(), axis) : ts::split(x, sections, axis));
  });
  add<f8>("array_split", [](Case& test, const auto& x) {
    const int axis = test.axis();
    test.give(ts::array_split(x, test.number(), axis));
  });
  add<f8>("sliding_window_view", [](Case& test, const auto& x) {
    const ts::Shape window(test.list());
    test.give(ts::sliding_window_view(x, window, test.axes()));
  });
  add<Of<f8, i2>>("broadcast_arrays", [](Case& test, const auto& a, const auto& b) {
    const auto [first, second] = ts::broadcast_arrays(a, b);
    test.give(first), test.give(second);
  });
  add<Of<f8, i2>>("lazy_views", [](Case& test, const auto& a, const auto& b) {
    const auto moved = (a * 2 - b).transpose(test.axes());
    const ts::Slice cut{test.number(), test.number(), test.number()};
    const auto view = ts::flip(moved(ts::ellipsis, ts::newaxis, cut), 0);
    test.give(ts::broadcast_to(view + 1, ts::Shape(test.list()))(-1));
  });
}

void add_along_axes() {
  add<b1, i2, f8>("diff", [](Case& test, const auto& x) {
    const int order = test.axis();
    test.give(ts::diff(x, order, test.axis()));
  });
  add<i2>("cumulative_sum", [](Case& test, const auto& x) {
    test.give(ts::cumulative_sum(x, test.axis(), {.include_initial = true}));
  });
  add<i2>("cumulative_prod", [](Case& test, const auto& x) {
    test.give(ts::cumulative_prod(x, test.axis(), {.include_initial = true}));
  });
  add<Of<f4, Plain<f8>>, Of<i2, f8>>("trapezoid", [](Case& test, const auto& y, const auto& x) {
    test.give(ts::trapezoid(y, x, test.axis()));
  });
  add<Of<f4, f4>, Of<c8, i4>>("average", [](Case& test, const auto& x, const auto& weights) {
    test.give(ts::average(x, test.axes(), weights));
  });
}

void add_ignoring_nan() {
  add_reduction<f4>("nansum", ts::nansum);
  add_reduction<f8>("nanprod", ts::nanprod);
  add_reduction<f4>("nanmin", ts::nanmin);
  add_reduction<f8>("nanmax", ts::nanmax);
  add_reduction<f4>("nanargmin", ts::nanargmin);
  add_reduction<f8>("nanargmax", ts::nanargmax);
  add_reduction<f8, c8>("nanmean", ts::nanmean);
  add_reduction<f8>("nanvar", ts::nanvar);
  add_reduction<f4>("nanstd", ts::nanstd.with_ddof(1));
  add<f4>("nancumsum", [](Case& test, const auto& x) { test.give(ts::nancumsum(x, test.axis())); });
  add<f8>("nancumprod",
          [](Case& test, const auto& x) { test.give(ts::nancumprod(x, test.axis())); });
  add<f4, c16>("nan_to_num", [](Case& test, const auto& x) { test.give(ts::nan_to_num(x)); });
  add<f8, i2>("round", [](Case& test, const auto& x) { test.give(ts::round(x, test.axis())); });
}

}  // namespace

void add_derived_functions() {
  add_selection();
  add_sets();
  add_rearranging();
  add_along_axes();
  add_ignoring_nan();
}

}  // namespace versus
