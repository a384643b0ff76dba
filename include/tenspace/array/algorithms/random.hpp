#pragma once

#include <tenspace/array/indexing/advanced.hpp>

namespace tenspace {

class Generator;

/// Options of `Generator::choice`.
struct ChoiceOptions {
  bool replace = true;  ///< whether an entry can be drawn again
};

namespace detail {

/// The state of the counter-based generator: its key and its counter.
struct PhiloxState {
  std::uint64_t seed;
  std::uint64_t position;
};

// Explicitly instantiated. Each draws the numbers at `positions` past the counter of `draws`, and
// throws ValueError for parameters that give no distribution.

template <class T, class Exec>
Tensor<T, Exec> draw_uniform(PhiloxState draws, const Positions& positions, T low, T high);

template <class T, class Exec>
Tensor<T, Exec> draw_normal(PhiloxState draws, const Positions& positions, T mean,
                            real_t<T> deviation);

template <class Exec>
Tensor<Index, Exec> draw_integers(PhiloxState draws, const Positions& positions, Index low,
                                  Index high);

template <class Exec>
Tensor<Index, Exec> draw_poisson(PhiloxState draws, const Positions& positions,
                                 const Tensor<const double, Exec>& means);

template <class Exec>
Tensor<Index, Exec> draw_choices(Generator& generator, Index count, const Shape& shape,
                                 bool replaces);

template <class Exec>
Tensor<Index, Exec> draw_choices(Generator& generator, const Tensor<const double, Exec>& chances,
                                 const Shape& shape, bool replaces);

}  // namespace detail

/// Random tensors from the counter-based Philox4x32-10. Each entry, in row-major order, is a
/// function of the seed and of its own position in the sequence. So the numbers are the same on
/// every backend, for any number of threads and ranks, and whether they are drawn at once or in
/// chunks: exactly for `uniform` and `integers`, and up to rounding for the others. Given a space
/// instead of a shape, they return an element of it.
class Generator {
 public:
  explicit Generator(std::uint64_t seed) : next_{seed, 0} {}

  /// How many entries have been drawn. Set it to draw any part of the sequence directly.
  std::uint64_t position() const { return next_.position; }
  /// Makes the entry at `position` the next to be drawn.
  void seek(std::uint64_t position) { next_.position = position; }

  /// Uniform samples from [`low`, `high`); by default from [0, 1).
  template <std::floating_point T, class Exec = Kokkos::DefaultExecutionSpace>
  Tensor<T, Exec> uniform(std::type_identity_t<T> low, std::type_identity_t<T> high,
                          const Shape& shape) {
    return taken(detail::draw_uniform<T, Exec>(next_, detail::Positions(shape), low, high));
  }

  template <std::floating_point T, class Exec = Kokkos::DefaultExecutionSpace>
  Tensor<T, Exec> uniform(const Shape& shape) {
    return uniform<T, Exec>(0, 1, shape);
  }

  template <detail::AnySpace Space, std::floating_point T = typename Space::value_type>
  auto uniform(std::type_identity_t<T> low, std::type_identity_t<T> high, const Space& space) {
    return taken_in(space, detail::draw_uniform<T, typename Space::execution_space>, low, high);
  }

  template <detail::AnySpace Space>
  auto uniform(const Space& space) {
    return uniform(0, 1, space);
  }

  /// Normal samples, by default of mean 0 and standard deviation 1. A complex entry has independent
  /// parts, and E|z - mean|² = deviation².
  template <Floating T, class Exec = Kokkos::DefaultExecutionSpace>
  Tensor<T, Exec> normal(std::type_identity_t<T> mean, real_t<T> deviation, const Shape& shape) {
    return taken(detail::draw_normal<T, Exec>(next_, detail::Positions(shape), mean, deviation));
  }

  template <Floating T, class Exec = Kokkos::DefaultExecutionSpace>
  Tensor<T, Exec> normal(const Shape& shape) {
    return normal<T, Exec>(T(0), 1, shape);
  }

  template <detail::AnySpace Space, Floating T = typename Space::value_type>
  auto normal(std::type_identity_t<T> mean, real_t<T> deviation, const Space& space) {
    return taken_in(space, detail::draw_normal<T, typename Space::execution_space>, mean,
                    deviation);
  }

  template <detail::AnySpace Space>
  auto normal(const Space& space) {
    return normal(typename Space::value_type(0), 1, space);
  }

  /// Uniform integers from [`low`, `high`).
  template <Integer T = Index, class Exec = Kokkos::DefaultExecutionSpace>
  Tensor<T, Exec> integers(Index low, Index high, const Shape& shape) {
    if (low < high) {
      for (const Index end : {low, high - 1}) detail::number_as<T>("integers", end);
    }
    const auto values =
        taken(detail::draw_integers<Exec>(next_, detail::Positions(shape), low, high));
    return Tensor<T, Exec>(raw_of(detail::stored("integers", astype<T>(values))));
  }

  /// Poisson samples with one mean, from 0 to 2^53. Blocks to check the mean.
  template <class Exec = Kokkos::DefaultExecutionSpace>
  Tensor<Index, Exec> poisson(double mean, const Shape& shape) {
    return taken(
        detail::draw_poisson<Exec>(next_, detail::Positions(shape), full<double, Exec>({}, mean)));
  }

  /// Poisson samples with a mean for each entry, from 0 to 2^53. Blocks to check the means. For
  /// Elements the result is an element of the same space.
  template <Expression X>
  auto poisson(const X& means) {
    const char* const call = "poisson";
    const auto domain = detail::node_of(means).domain();
    const auto share = detail::stored(call, astype<double>(detail::local_slab(means)));
    const detail::Positions positions(means.shape());
    Tensor<Index, detail::backend_t<X>> counts;
    detail::together(call, domain.partition(), [&] {
      counts = detail::draw_poisson(next_, detail::fitted(call, domain, positions), share);
    });
    next_.position += means.shape().size();
    if constexpr (decltype(domain)::strength == 0) {
      return counts;
    } else {
      return domain.attach(counts.template astype<value_t<X>>());
    }
  }

  /// The integers below `count` in a random order. It draws `count` entries.
  template <class Exec = Kokkos::DefaultExecutionSpace>
  Tensor<Index, Exec> permutation(Index count) {
    return choice<Exec>(count, count, {.replace = false});
  }

  /// A copy of `x` with its slices along `axis` in a random order.
  template <Expression X>
  auto permutation(const X& x, int axis = 0) {
    return take(x, permutation<detail::backend_t<X>>(x.shape()[axis]), axis);
  }

  /// Random integers below `count`. Throws ValueError if there are too few to draw from.
  template <class Exec = Kokkos::DefaultExecutionSpace>
  Tensor<Index, Exec> choice(Index count, const Shape& shape, const ChoiceOptions& options = {}) {
    return detail::draw_choices<Exec>(*this, count, shape, options.replace);
  }

  /// The same with a vector of `count` probabilities. Waits to check that they sum to 1.
  template <Expression P>
  auto choice(Index count, const Shape& shape, const P& probabilities,
              const ChoiceOptions& options = {}) {
    detail::require_same_shape("choice (the probabilities)", count, probabilities.shape());
    return detail::draw_choices(*this, detail::stored("choice", astype<double>(probabilities)),
                                shape, options.replace);
  }

  /// Random slices of `x` along its first axis, with equal probabilities or those given.
  template <Expression X>
  auto choice(const X& x, const Shape& shape, const ChoiceOptions& options = {}) {
    return take(x, choice<detail::backend_t<X>>(x.shape()[0], shape, options), 0);
  }

  template <Expression X, Expression P>
  auto choice(const X& x, const Shape& shape, const P& probabilities,
              const ChoiceOptions& options = {}) {
    return take(x, choice(x.shape()[0], shape, probabilities, options), 0);
  }

 private:
  template <class Space, class Draw, class... Parameters>
  auto taken_in(const Space& space, const Draw& draw, const Parameters&... parameters) {
    return taken(by_position(space, [&](Index first, const detail::Positions& positions) {
      return draw({next_.seed, next_.position + first}, positions, parameters...);
    }));
  }

  template <class Values>
  Values taken(const Values& values) {
    next_.position += values.size();
    return values;
  }

  detail::PhiloxState next_;
};

}  // namespace tenspace
