#include "driver.hpp"

namespace versus {
namespace {

// The number of subscripts is known only at run time, so these call what `x(...)` and `x.at(...)`
// do.

namespace detail = ts::detail;

template <class Exec>
std::vector<detail::AnySubscript<Exec>> subscripts_of(Case& test) {
  const auto end = [&]() -> std::optional<Index> {
    const std::vector<Index> given = test.list();
    return given.empty() ? std::nullopt : std::optional(given[0]);
  };
  std::vector<detail::AnySubscript<Exec>> subscripts;
  const auto add_subscript = [&](const auto& subscript) {
    subscripts.push_back(detail::to_any_subscript<Exec>(subscript));
  };
  while (test.has_number()) {
    const Index kind = test.number();
    if (kind == 0) add_subscript(test.number());
    if (kind == 1) add_subscript(ts::Slice{end(), end(), test.number()});
    if (kind == 2) add_subscript(ts::ellipsis);
    if (kind == 3) add_subscript(ts::newaxis);
    if (kind == 4) add_subscript(test.tensor<i8, Exec>());
    if (kind == 5) add_subscript(test.tensor<b1, Exec>());
  }
  return subscripts;
}

template <class T, class Exec>
std::optional<ts::Tensor<T, Exec>> view_of(
    const ts::Tensor<T, Exec>& x, const std::vector<detail::AnySubscript<Exec>>& subscripts) {
  std::vector<detail::Subscript> basic;
  for (const auto& subscript : subscripts) {
    if (subscript.index() != 0) return std::nullopt;
    basic.push_back(std::get<0>(subscript));
  }
  return ts::Tensor<T, Exec>(raw_of(x).selected(detail::resolve(x.shape(), basic)));
}

template <class T, class Exec>
ts::Tensor<T, Exec> get_item(Case& test, const ts::Tensor<T, Exec>& x) {
  const auto subscripts = subscripts_of<Exec>(test);
  if (const auto view = view_of(x, subscripts)) return *view;
  return detail::gather<T>("getitem", detail::pick(raw_of(x), subscripts));
}

template <class T, class Exec>
void set_item(Case& test, const ts::Tensor<T, Exec>& x) {
  const auto base = test.base_of(x);
  const auto subscripts = subscripts_of<Exec>(test);
  const auto values = test.tensor<T, Exec>();
  if (const auto view = view_of(x, subscripts)) {
    view->assign(values);
  } else {
    const auto picks = detail::pick(raw_of(x), subscripts);
    detail::scatter<T>("setitem", picks, detail::scattered_values<T>("setitem", picks, values),
                       detail::Replace{});
  }
  test.give(base);
}

}  // namespace

void add_indexing() {
  add<u1, f4, c16>("getitem", [](Case& test, const auto& x) { test.give(get_item(test, x)); });
  add<i2, f8>("setitem", [](Case& test, const auto& x) { set_item(test, x); });
  add<Of<f4, i4>, Of<c8, u1>>("take", [](Case& test, const auto& x, const auto& indices) {
    test.give(test.has_number() ? ts::take(x, indices, test.axis()) : ts::take(x, indices));
  });
  add<Of<b1, i8>>("compress", [](Case& test, const auto& condition, const auto& x) {
    test.give(ts::compress(condition, x, test.axis()));
  });
  add<b1, f4>("nonzero", [](Case& test, const auto& x) { test.give(ts::nonzero(x)); });
  add<i1>("flatnonzero", [](Case& test, const auto& x) { test.give(ts::flatnonzero(x)); });
}

}  // namespace versus
