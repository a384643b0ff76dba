#include "driver.hpp"

namespace versus {

void add_reductions() {
  add_reduction<b1, i1, u4, f4, c16>("sum", ts::sum);
  add_reduction<i2, f8, c8>("prod", ts::prod);
  add_reduction<u1, f4, c8>("min", ts::min);
  add_reduction<i8, f8>("max", ts::max);
  add_reduction<f4>("any", ts::any);
  add_reduction<b1>("all", ts::all);
  add_reduction<c8>("count_nonzero", ts::count_nonzero);
  add<b1, i4, f4, c16>("cumsum", [](Case& test, const auto& x) {
    if (!test.has_number()) return test.give(ts::cumsum(x));
    const int axis = test.axis();
    test.give(ts::cumsum(x, axis, test.number() != 0 ? ts::Scan::exclusive : ts::Scan::inclusive));
  });
  add<u1, f8>("cumprod", [](Case& test, const auto& x) {
    if (!test.has_number()) return test.give(ts::cumprod(x));
    const int axis = test.axis();
    test.give(ts::cumprod(x, axis, test.number() != 0 ? ts::Scan::exclusive : ts::Scan::inclusive));
  });
}

}  // namespace versus
