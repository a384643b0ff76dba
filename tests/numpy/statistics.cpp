#include "driver.hpp"

namespace versus {

void add_statistics() {
  add_reduction<i1, f4>(ts::argmin);
  add_reduction<f8, c8>(ts::argmax);
  add_reduction<u1, f4, c16>(ts::mean);
  add_reduction<f4, c16>(ts::var);
  add_reduction<i4>(ts::std.with_ddof(1));
  add_reduction<f4, f8>(ts::logsumexp);
  add<f4, f8>("softmax", [](Case& test, const auto& x) { test.give(ts::softmax(x, test.axes())); });
}

}  // namespace versus
