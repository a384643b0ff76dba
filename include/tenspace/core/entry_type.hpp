#pragma once

// Entry types (dtypes) as values, and NumPy's type promotion rules.

#include <algorithm>
#include <string>
#include <tuple>
#include <utility>

#include <tenspace/core/scalar.hpp>

namespace tenspace {
namespace detail {

/// Each kind can stand for the values of those before it, given enough bytes.
enum class Kind { boolean, unsigned_integer, signed_integer, real, complex };

struct EntryType {
  Kind kind;
  int bytes;

  bool operator==(const EntryType&) const = default;
};

/// "bool", "uint8", "float", "complex<double>" and so on.
std::string to_string(const EntryType& type);

template <Scalar T>
inline constexpr EntryType entry_type{OneOf<T, bool>        ? Kind::boolean
                                      : is_complex<T>       ? Kind::complex
                                      : !std::integral<T>   ? Kind::real
                                      : std::is_signed_v<T> ? Kind::signed_integer
                                                            : Kind::unsigned_integer,
                                      sizeof(T)};

template <Scalar T>
std::string scalar_name() {
  return to_string(entry_type<T>);
}

template <class... T>
struct TypeList {};

using EntryTypes = TypeList<bool, std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t,
                            std::int8_t, std::int16_t, std::int32_t, std::int64_t, float, double,
                            complex<float>, complex<double>>;

/// Calls `f(T{})` for the type of the list that `type` describes, and says whether there is one.
template <class F, class... T>
constexpr bool with_entry_type(TypeList<T...> /*list*/, EntryType type, const F& f) {
  return ((type == entry_type<T> && (f(T{}), true)) || ...);
}

template <class... T>
constexpr std::size_t position_in(TypeList<T...> /*list*/, EntryType type) {
  std::size_t position = 0;
  static_cast<void>(((type != entry_type<T> && ++position > 0) && ...));
  return position;
}

template <std::size_t Position, class... T>
std::tuple_element_t<Position, std::tuple<T...>> type_at(TypeList<T...> list);

template <Kind K, int Bytes>
using entry_t = decltype(type_at<position_in(EntryTypes{}, {K, Bytes})>(EntryTypes{}));

/// The narrowest floating type that holds `type`. 64-bit integers make do with double.
constexpr EntryType inexact(EntryType type) {
  return type.kind >= Kind::real ? type : EntryType{Kind::real, type.bytes <= 2 ? 4 : 8};
}

/// The narrowest type that holds both.
constexpr EntryType promote(EntryType a, EntryType b) {
  if (a.kind > b.kind) return promote(b, a);
  if (a.kind == b.kind || a.kind == Kind::boolean) return {b.kind, std::max(a.bytes, b.bytes)};
  if (b.kind == Kind::signed_integer) {
    return a.bytes == 8 ? inexact(a) : EntryType{b.kind, std::max(2 * a.bytes, b.bytes)};
  }
  return {b.kind, std::max(inexact(a).bytes * (b.kind == Kind::complex ? 2 : 1), b.bytes)};
}

/// The narrowest type that holds all of `types`. Integers are promoted with a floating type one by
/// one, not with each other first.
template <class... Types>
constexpr EntryType promote_all(Types... types) {
  EntryType result{Kind::boolean, 1};
  ((result = types.kind >= Kind::real ? promote(result, types) : result), ...);
  ((result = promote(result, types)), ...);
  return result;
}

/// Whether `to` can take values of type `from` without dropping a fraction or an imaginary part.
constexpr bool is_same_kind_or_lower(EntryType from, EntryType to) {
  return from.kind <= to.kind ||
         (from.kind == Kind::signed_integer && to.kind == Kind::unsigned_integer);
}

/// The type of a scalar beside arrays of type `arrays`: theirs, unless its kind is higher. This is
/// NumPy's rule for weakly typed scalars.
constexpr EntryType adopted(EntryType number, EntryType arrays) {
  if (is_same_kind_or_lower(number, arrays)) return arrays;
  if (number.kind == Kind::complex) {
    return {Kind::complex, arrays.kind == Kind::real ? 2 * arrays.bytes : 16};
  }
  return {number.kind == Kind::real ? Kind::real : Kind::signed_integer, 8};
}

template <class Number, class Arrays>
using adopted_t = entry_t<adopted(entry_type<Number>, entry_type<Arrays>).kind,
                          adopted(entry_type<Number>, entry_type<Arrays>).bytes>;

/// A type that moves the bytes of a `T`, so that one kernel serves all types of a size.
template <std::size_t Bytes>
using bits_t = entry_t<Bytes == 16 ? Kind::complex : Kind::unsigned_integer, Bytes>;

/// Converts a value that is being written to an array.
template <class To, class From>
TENSPACE_INLINE To stored_as(const From& value) {
  static_assert(
      is_complex<From> ? !OneOf<To, bool> : is_same_kind_or_lower(entry_type<From>, entry_type<To>),
      "tenspace: these values do not fit the output's kind of number; convert them "
      "with ts::astype<T>");
  return convert<To>(value);
}

[[noreturn]] void refuse_number(const char* call, const std::string& number, EntryType type);

/// Converts a plain number. Throws ValueError for an integer outside the range of `To`.
template <class To, Scalar From>
To number_as(const char* call, const From& number) {
  if constexpr (Integer<To> && Integer<From>) {
    if (!std::in_range<To>(+number)) refuse_number(call, std::to_string(number), entry_type<To>);
  }
  return convert<To>(number);
}

}  // namespace detail

/// NumPy's `result_type`: `promote_t<std::int32_t, float>` is `double`.
template <Scalar... T>
using promote_t = detail::entry_t<detail::promote_all(detail::entry_type<T>...).kind,
                                  detail::promote_all(detail::entry_type<T>...).bytes>;

}  // namespace tenspace
