#include "driver.hpp"

namespace versus {

void add_statistics() {
  add_reduction<i1, f4>("argmin", ts::argmin);
  add_reduction<f8, c8>("argmax", ts::argmax);
  add_reduction<u1, f4, c16>("mean", ts::mean);
  add_reduction<f4, f8, c16>("var", ts::var);
  add_reduction<i4>("std", ts::std.with_ddof(1));
  add_reduction<f4, f8>("logsumexp", ts::logsumexp);
  add<f4, f8>("softmax", [](Case& test, const auto& x) { test.give(ts::softmax(x, test.axes())); });
}

}  // namespace versus
