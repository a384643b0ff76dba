// Symbolic arithmetic on sums of taps. Linear operations merge like terms and emit no stage.

#include "fusion/field.hpp"

#include <algorithm>

#include "fusion/trace.hpp"

namespace tenspace::detail::fusion {
namespace {

using Fields = std::vector<Field>;

/// The Fields that `f` makes of `inputs`, part by part wherever any of those is split.
template <class F>
Fields by_parts(const Fields& inputs, const F& f) {
  const auto split = std::ranges::find_if(inputs, &Field::is_split);
  if (split == inputs.end()) return f(inputs);
  std::vector<Fields> parts;
  for (Index k = 0; k < split->part_count(); ++k) {
    Fields own;
    for (const Field& input : inputs) own.push_back(input.part(k));
    parts.push_back(by_parts(own, f));
  }
  Fields results;
  for (std::size_t j = 0; j < (parts.empty() ? inputs : parts[0]).size(); ++j) {
    results.push_back(split->with_parts([&](Index k) { return std::move(parts[k][j]); }));
  }
  return results;
}

/// The Field whose planes are `f(a, b)` of two that are not split.
template <class F>
Field with_planes(const Field& a, const Field& b, const F& f) {
  if (!a.is_split() && !b.is_split()) return {a.trace(), a.grid(), std::vector<Sum>(f(a, b))};
  return (a.is_split() ? a : b).with_parts([&](Index k) {
    return with_planes(a.part(k), b.part(k), f);
  });
}

template <class F>
Field with_planes(const Field& x, const F& f) {
  if (!x.is_split()) return {x.trace(), x.grid(), std::vector<Sum>(f(x))};
  return x.with_parts([&](Index k) { return with_planes(x.part(k), f); });
}

/// The Field with `f(leaf, sum)` in place of each sum.
template <class F>
Field with_sums(const Field& x, const F& f) {
  return with_planes(x, [&](const Field& leaf) {
    std::vector<Sum> sums;
    for (const Sum& sum : leaf.planes()) sums.push_back(f(leaf, sum));
    return sums;
  });
}

Sum plane_of(const Field& leaf, std::size_t k) {
  return k < leaf.planes().size() ? leaf.planes()[k] : Sum{};
}

/// a + factor b.
Sum added(Sum a, const Number& factor, const Sum& b) {
  if (is_multiple(a) && is_multiple(b) && a[0].reads != b[0].reads && factor.is(-1) &&
      a[0].coefficient == b[0].coefficient) {
    return {{a[0].coefficient, TapKind::difference, {a[0].reads[0], b[0].reads[0]}}};
  }
  for (const Tap& tap : b) {
    const auto twin = std::ranges::find_if(
        a, [&](const Tap& own) { return own.reads == tap.reads && own.kind == tap.kind; });
    if (twin == a.end()) {
      a.push_back({factor * tap.coefficient, tap.kind, tap.reads});
    } else {
      twin->coefficient = twin->coefficient + factor * tap.coefficient;
    }
  }
  std::erase_if(a, [](const Tap& tap) { return tap.coefficient.is(0); });
  return a;
}

Field added(const Field& a, const Number& factor, const Field& b) {
  return with_planes(a, b, [&](const Field& x, const Field& y) {
    std::vector<Sum> sums;
    for (std::size_t k = 0; k < std::max(x.planes().size(), y.planes().size()); ++k) {
      sums.push_back(added(plane_of(x, k), factor, plane_of(y, k)));
    }
    return sums;
  });
}

Sum held(const Field& leaf, const Sum& sum) {
  if (sum.empty() || (is_multiple(sum) && sum[0].coefficient.is(1))) return sum;
  return leaf.trace().add_stage(leaf.grid(), Leaf::copy, {sum}, 1)[0];
}

/// The product of `factor`, a multiple of a plane, and `x`, a sum of single taps.
Sum product(const Sum& factor, const Sum& x) {
  Sum sum;
  for (const Tap& own : factor) {
    for (const Tap& tap : x) {
      const Read in_its_box{own.reads[0].plane, tap.reads[0].at.unshifted()};
      sum.push_back(
          {own.coefficient * tap.coefficient, TapKind::product, {in_its_box, tap.reads[0]}});
    }
  }
  return sum;
}

std::vector<Sum> planes_of(const Fields& leaves) {
  std::vector<Sum> all;
  for (const Field& leaf : leaves)
    all.insert(all.end(), leaf.planes().begin(), leaf.planes().end());
  return all;
}

/// As many as a solver's step can unroll in one kernel. More pay for launches of their own.
constexpr Index channels_per_kernel = 3;

/// Whether `space` is a few channels with unequal weights, or a few copies of such a space, as the
/// range of its gradient is.
bool has_few_weighted_channels(const ErasedSpace& space, Index copies = 1) {
  if (space.part_count == 0 || std::max(space.part_count, copies) > max_inputs) return false;
  for (Index k = 1; k < space.part_count; ++k) {
    if (space.component_weight(k) == space.component_weight(0)) continue;
    return space.part_count <= channels_per_kernel ||
           space.shape.size() / space.part_count > launch_bound_entries;
  }
  return has_few_weighted_channels(*space.part(0), copies * space.part_count);
}

Field weighed(Weigh how, const ErasedSpace& space, const Field& x) {
  // A part's weight becomes a coefficient of its taps, which saves a load and often a stage.
  if (space.is_ragged || has_few_weighted_channels(space)) {
    return x.with_parts([&](Index k) {
      const ErasedSpace::Handle part = space.part(k);
      const double share = space.component_weight(k) * part->weight / space.weight;
      return (how == Weigh::multiply ? share : 1 / share) * weighed(how, *part, x.part(k));
    });
  }
  Field result = x;
  for (const RawTensor& factor : space.weight_factors) {
    const Field weights = x.trace().data(space, factor);
    result = how == Weigh::multiply ? weights * result : quotient(result, weights);
  }
  return result;
}

}  // namespace

Field Field::part(Index k) const {
  if (is_split()) return parts_[k];
  std::vector<Sum> slices;
  for (const Sum& sum : planes_) {
    slices.push_back(
        sliced(shifted_rank(sum) < grid_.shape.rank() ? sum : held(*this, sum), grid_, k));
  }
  return {*trace_, grid_.sliced(), std::move(slices)};
}

Field operator+(const Field& a, const Field& b) { return added(a, 1, b); }
Field operator-(const Field& a, const Field& b) { return added(a, -1, b); }
Field operator/(const Field& x, const Number& divisor) { return (1 / divisor) * x; }

Field operator*(const Number& factor, const Field& x) {
  if (factor.is(1)) return x;
  return with_sums(x,
                   [&](const Field& /*leaf*/, const Sum& sum) { return added({}, factor, sum); });
}

Field operator*(const Field& a, const Field& b) { return distributed(a, shared(b)); }

Field distributed(const Field& factors, const Field& x) {
  return with_planes(shared(factors), x, [](const Field& a, const Field& b) {
    const auto term = [&](int i, int j) { return product(plane_of(a, i), plane_of(b, j)); };
    std::vector<Sum> sums{added(term(0, 0), -1, term(1, 1)), added(term(0, 1), 1, term(1, 0))};
    sums.resize(std::max(a.planes().size(), b.planes().size()));
    return sums;
  });
}

Field scaled(const Number& real, const Number& imag, const Field& x) {
  if (imag.is(0)) return real * x;
  const Field z = real.is(0) ? x : shared(x);
  return real * z + imag * complex_of(-1 * imag_of(z), real_of(z));
}

Field conjugated(const Field& x) {
  return with_planes(x, [](const Field& leaf) {
    std::vector<Sum> sums = leaf.planes();
    if (sums.size() == 2) sums[1] = added({}, -1, sums[1]);
    return sums;
  });
}

Field real_of(const Field& x) {
  return with_planes(x, [](const Field& leaf) { return std::vector(1, plane_of(leaf, 0)); });
}

Field imag_of(const Field& x) {
  return with_planes(x, [](const Field& leaf) { return std::vector(1, plane_of(leaf, 1)); });
}

Field complex_of(const Field& real, const Field& imag) {
  return with_planes(real, imag, [](const Field& a, const Field& b) { return planes_of({a, b}); });
}

Field constant_like(const Field& x, const Number& value) {
  const Field zero = 0 * real_of(x);
  return value.is(0) ? zero : value * leaf_of(Leaf::clip, {zero}, 1, 1);
}

Field held(const Field& x) {
  return with_sums(x, [](const Field& leaf, const Sum& sum) { return held(leaf, sum); });
}

Field shared(const Field& x) {
  return with_sums(x, [](const Field& leaf, const Sum& sum) {
    return is_multiple(sum) ? sum : held(leaf, sum);
  });
}

Field applied(const Stencil& stencil, const Field& x) {
  if (x.is_split()) {
    if (stencil.rank() == x.grid().shape.rank()) return applied(stencil, x.trace().joined(x));
    return x.with_parts([&](Index k) { return applied(stencil, x.part(k)); });
  }
  return with_sums(shared(x), [&](const Field& /*leaf*/, const Sum& multiple) {
    Sum sum;
    for (const Tap& source : multiple) {
      const Plane& plane = source.reads[0].plane;
      for (const auto& [coefficient, kind, first, second] : stencil.taps()) {
        sum.push_back(
            {coefficient * source.coefficient, kind, {Read{plane, first}, Read{plane, second}}});
      }
    }
    return sum;
  });
}

Field applied_to_flux(const Stencil& stencil, const Field& x) {
  const auto is_product = [](const Sum& sum) {
    return sum.size() == 1 && sum[0].kind == TapKind::product &&
           sum[0].reads[0].at.is_own_point() && sum[0].reads[1].at.is_own_point();
  };
  if (x.is_split() || !std::ranges::all_of(x.planes(), is_product) || stencil.taps().size() != 1)
    return applied(stencil, x);
  const Stencil::Tap& tap = stencil.taps()[0];
  return with_sums(x, [&](const Field& /*leaf*/, const Sum& flux) {
    const auto at = [&](double sign, const Neighbour& point) {
      return Tap{sign * tap.coefficient * flux[0].coefficient,
                 TapKind::product,
                 {Read{flux[0].reads[0].plane, point}, Read{flux[0].reads[1].plane, point}}};
    };
    return tap.kind == TapKind::single ? Sum{at(1, tap.first)}
                                       : Sum{at(1, tap.first), at(-1, tap.second)};
  });
}

Field leaf_of(Leaf leaf, const Fields& inputs, const Number& p, const Number& q) {
  return by_parts(inputs, [&](const Fields& leaves) {
    const Field& first = leaves[0];
    return Fields{{first.trace(), first.grid(),
                   first.trace().add_stage(first.grid(), leaf, planes_of(leaves), 1, p, q)}};
  })[0];
}

Field quotient(const Field& x, const Field& divisor, const Number& floor) {
  return with_planes(x, shared(divisor), [&](const Field& a, const Field& b) {
    std::vector<Sum> sums;
    for (const Sum& sum : a.planes()) {
      sums.push_back(
          a.trace().add_stage(a.grid(), Leaf::quotient, {sum, b.planes()[0]}, 1, floor)[0]);
    }
    return sums;
  });
}

Field length(const Fields& components) {
  return by_parts(components, [](const Fields& leaves) {
    const Field& first = leaves[0];
    std::vector<Sum> rest = planes_of(leaves);
    auto next = rest.begin();
    std::vector<Sum> so_far;
    while (next != rest.end()) {
      while (so_far.size() < max_inputs && next != rest.end()) so_far.push_back(std::move(*next++));
      so_far = first.trace().add_stage(first.grid(), Leaf::length, so_far, 1);
    }
    return Fields{{first.trace(), first.grid(), so_far}};
  })[0];
}

Fields radial(Leaf leaf, const Fields& components, const Number& floor, const Number& step) {
  return by_parts(components, [&](const Fields& leaves) {
    const Field& first = leaves[0];
    const std::vector<Sum> inputs = planes_of(leaves);
    Fields results;
    if (inputs.size() <= max_inputs) {
      const std::vector<Sum> outputs =
          first.trace().add_stage(first.grid(), leaf, inputs, inputs.size(), floor, step);
      auto next = outputs.begin();
      for (const Field& own : leaves) {
        const auto begin = std::exchange(next, next + std::ssize(own.planes()));
        results.emplace_back(first.trace(), first.grid(), std::vector<Sum>(begin, next));
      }
      return results;
    }

    // Too many components for a thread's registers: compute the length first, then scale each.
    for (const Field& own : leaves) results.push_back(shared(own));
    const Field size = length(results);
    const Field factor =
        leaf == Leaf::shrink ? quotient(leaf_of(leaf, {size}, floor, step), size) : size;
    for (Field& own : results)
      own = leaf == Leaf::shrink ? factor * own : quotient(own, size, floor);
    return results;
  });
}

Field times_weights(const ErasedSpace& space, const Field& x) {
  return weighed(Weigh::multiply, space, x);
}
Field over_weights(const ErasedSpace& space, const Field& x) {
  return weighed(Weigh::divide, space, x);
}

}  // namespace tenspace::detail::fusion
