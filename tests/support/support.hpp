#pragma once

#include <complex>
#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <tenspace/tenspace.hpp>

namespace tests {

namespace ts = tenspace;
using ts::Host;
using ts::Index;
using ts::Pad;
using ts::slice;
using ts::whole;

/// Oracles compute in this type, with the standard library alone.
using Exact = std::complex<long double>;
using Exacts = std::vector<Exact>;

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

template <class T>
Exact exact(const T& value) {
  if constexpr (ts::is_complex<T>) {
    return {value.real(), value.imag()};
  } else {
    return static_cast<long double>(value);
  }
}

/// The values of a Tensor, an Element or an expression.
template <ts::Expression X>
Exacts values_of(const X& x) {
  Exacts result;
  for (const ts::value_t<X> value : ts::detail::stored("test", x).to_vector())
    result.push_back(exact(value));
  return result;
}

/// Each entry is within `tolerance`, relative to its size or to `floor`, whichever is more.
/// NaN matches only NaN, and infinity only itself.
::testing::AssertionResult all_close(const Exacts& actual, const Exacts& expected, double tolerance,
                                     double floor = 1);

template <ts::Expression X>
::testing::AssertionResult equals(const X& x, const Exacts& expected) {
  return all_close(values_of(x), expected, 0);
}

/// For worked answers that are given to six decimal places.
template <ts::Expression X>
::testing::AssertionResult rounds_to(const X& x, const Exacts& expected) {
  const Exacts actual = values_of(x);
  constexpr double huge = 1e9;  // makes the tolerance absolute
  return all_close(actual, expected, 5.1e-7 / huge, huge);
}

/// The same linear operator as a user's own, which solvers cannot fuse.
template <class T, class Exec>
ts::Operator<T, Exec> as_call(const ts::Operator<T, Exec>& op) {
  const auto function_of = [](const ts::Operator<T, Exec>& own) {
    return [own](const auto& x, const auto& out) {
      own.apply(own.domain().element(x), own.range().element(out));
    };
  };
  return ts::linear_operator(op.domain(), op.range(), function_of(op),
                             function_of(op.conj_transpose()));
}

template <class Scalar, class Backend>
struct Config {
  using T = Scalar;
  using Exec = Backend;
};

/// The fixture of typed tests.
template <class C>
class Typed : public ::testing::Test {
 public:
  using T = typename C::T;
  using Exec = typename C::Exec;
  using Real = ts::real_t<T>;
  using Tensor = ts::Tensor<T, Exec>;
  using Space = ts::TensorSpace<T, Exec>;

  static constexpr double epsilon = std::numeric_limits<Real>::epsilon();

  /// Room for the rounding of a short formula.
  template <ts::Expression X>
  static ::testing::AssertionResult near(const X& x, const Exacts& expected, double ulps = 16) {
    return all_close(values_of(x), expected, ulps * epsilon);
  }

  /// Whether one number is within `ulps` of `expected`, relative to its size alone.
  template <ts::Scalar X>
  static ::testing::AssertionResult near(const X& x, const Exact& expected, double ulps = 16) {
    return all_close({exact(x)}, {expected}, ulps * epsilon, 0);
  }

  /// For real types the imaginary part is dropped.
  static T number(double real, [[maybe_unused]] double imag = 0) {
    if constexpr (ts::is_complex<T>) {
      return {static_cast<Real>(real), static_cast<Real>(imag)};
    } else {
      return static_cast<Real>(real);
    }
  }

  static Tensor tensor(const ts::Shape& shape, std::initializer_list<T> values) {
    return ts::tensor<T, Exec>(shape, values);
  }

  template <class U>
  static ts::Tensor<U, Exec> of(const ts::Shape& shape,
                                std::initializer_list<std::type_identity_t<U>> values) {
    return ts::tensor<U, Exec>(shape, values);
  }

  /// 0, 1, 2, ... in row-major order.
  static Tensor counting(const ts::Shape& shape) {
    return ts::arange<T, Exec>(shape.size()).reshape(shape);
  }

  static ts::Tensor<Real, Exec> reals(const ts::Shape& shape, std::initializer_list<Real> values) {
    return ts::tensor<Real, Exec>(shape, values);
  }

  /// Parts in (-1, 1) with `bits` binary places. With few of them, sums are exact.
  Tensor random(const ts::Shape& shape, int bits = 52) {
    std::uniform_real_distribution<double> uniform(-1, 1);
    const auto part = [&] {
      return std::ldexp(std::trunc(std::ldexp(uniform(engine_), bits)), -bits);
    };
    std::vector<T> values(shape.size());
    for (T& value : values) {
      const double real = part();
      value = number(real, part());
    }
    return ts::tensor<T, Exec>(shape, values);
  }

  std::vector<double> random_weights(Index count) {
    std::uniform_real_distribution<Real> weight(0.25, 4);
    std::vector<double> values(count);
    for (double& value : values) value = weight(engine_);
    return values;
  }

  ts::Tensor<Real, Exec> random_weight_tensor(const ts::Shape& shape) {
    const auto values = random_weights(shape.size());
    return ts::tensor<Real, Exec>(shape, std::vector<Real>(values.begin(), values.end()));
  }

  ts::Element<T, Exec> random_in(const Space& space) {
    return space.element(random(space.shape()));
  }

  /// `space` with another weight for each entry, or for each component of a product.
  Space uneven(const Space& space) {
    return space.with_weights(
        random_weight_tensor(space.is_product() ? space.part_count() : space.shape()));
  }

  /// The real plane with weights (1, 4).
  static Space w14() { return Space({2}).with_weights(reals({2}, {1, 4})); }

 private:
  std::mt19937 engine_{2026};
};

template <class... Lists>
struct Joined;

template <class... A>
struct Joined<::testing::Types<A...>> {
  using type = ::testing::Types<A...>;
};

template <class... A, class... B, class... Rest>
struct Joined<::testing::Types<A...>, ::testing::Types<B...>, Rest...>
    : Joined<::testing::Types<A..., B...>, Rest...> {};

/// Serial and OpenMP run the same compiled kernels, and differ only in how they share out chunks.
/// So where there are both, they take turns with the types of a list: O, S, S, O.
template <class Exec>
constexpr bool takes_type([[maybe_unused]] std::size_t place, [[maybe_unused]] std::size_t count) {
#if defined(KOKKOS_ENABLE_SERIAL) && defined(KOKKOS_ENABLE_OPENMP) && !defined(TESTS_EVERY_PAIR)
  if (ts::detail::is_host<Exec> && count > 1) {
    return std::same_as<Exec, Kokkos::Serial> == (place == 1 || place == 2);
  }
#endif
  return true;
}

template <class Exec, class... Scalars, std::size_t... Place>
auto configs_on(std::index_sequence<Place...>) -> typename Joined<
    std::conditional_t<takes_type<Exec>(Place, sizeof...(Place)),
                       ::testing::Types<Config<Scalars, Exec>>, ::testing::Types<>>...>::type;

#define TESTS_ON_BACKEND(Exec) \
  , decltype(configs_on<Exec, Scalars...>(std::index_sequence_for<Scalars...>{}))
template <class... Scalars>
using OnEveryBackend =
    typename Joined<::testing::Types<> TENSPACE_FOR_EACH_BACKEND(TESTS_ON_BACKEND)>::type;
#undef TESTS_ON_BACKEND

using AllTypes = OnEveryBackend<float, double, ts::complex<float>, ts::complex<double>>;
using RealTypes = OnEveryBackend<float, double>;
using ComplexTypes = OnEveryBackend<ts::complex<float>, ts::complex<double>>;
using Doubles = OnEveryBackend<double>;

using WideTypes = OnEveryBackend<double, ts::complex<double>>;

/// For tests of many kernels, whose results the comparison with NumPy checks on every backend.
using DefaultBackend = ::testing::Types<Config<double, Kokkos::DefaultExecutionSpace>>;

/// The narrowest and the widest entries, for tests whose kernels are slow to compile.
using ExtremeTypes = OnEveryBackend<float, ts::complex<double>>;

struct ConfigName {
  template <class C>
  static std::string GetName(
      int /*index*/) {  // NOLINT(readability-identifier-naming): GoogleTest's
    using T = typename C::T;
    return std::string(ts::Backend<typename C::Exec>::name()) +
           (ts::is_complex<T> ? "_complex_" : "_") + ts::detail::scalar_name<ts::real_t<T>>();
  }
};

/// Whether `call` throws `Error` with all of `words` in its message.
template <class Error, class Call>
::testing::AssertionResult throws(const Call& call, std::initializer_list<std::string> words) {
  try {
    call();
  } catch (const Error& error) {
    for (const std::string& word : words) {
      if (std::string(error.what()).find(word) == std::string::npos) {
        return ::testing::AssertionFailure() << "'" << word << "' is not in: " << error.what();
      }
    }
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace tests

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define TYPED_SUITE(Name, Types) \
  template <class C>             \
  using Name = Typed<C>;         \
  TYPED_TEST_SUITE(Name, Types, ConfigName)

#define EXPECT_ERROR(expression, Error, ...) \
  EXPECT_TRUE(throws<ts::Error>([&] { static_cast<void>(expression); }, {__VA_ARGS__}))
// NOLINTEND(bugprone-macro-parentheses)

/// Brings a typed test's types into scope.
#define USING_TYPES                                         \
  using T [[maybe_unused]] = typename TestFixture::T;       \
  using Exec [[maybe_unused]] = typename TestFixture::Exec; \
  using Real [[maybe_unused]] = typename TestFixture::Real; \
  using Space [[maybe_unused]] = typename TestFixture::Space
