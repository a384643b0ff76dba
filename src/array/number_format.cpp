#include "array/number_format.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

namespace tenspace::detail {
namespace {

constexpr int most_decimals = 8;

/// A number's text before the point, after it, and its exponent with the sign.
struct Digits {
  std::string whole;
  std::string fraction;
  std::string exponent;
};

template <class Real, class... Precision>
Digits digits_of(Real value, std::chars_format format, Precision... precision) {
  std::array<char, 64> buffer{};
  const std::string text(
      buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, format, precision...).ptr);
  const std::size_t mark = std::min(text.find('e'), text.size());
  const std::size_t point = std::min(text.find('.'), mark);
  return {text.substr(0, point), point < mark ? text.substr(point + 1, mark - point - 1) : "",
          mark < text.size() ? text.substr(mark + 1) : ""};
}

/// The shortest digits that round-trip, but no more than `most_decimals`.
template <class Real>
Digits shortest_digits(Real value, std::chars_format format) {
  Digits digits = digits_of(value, format);
  if (digits.fraction.size() > most_decimals) digits = digits_of(value, format, most_decimals);
  digits.fraction.erase(digits.fraction.find_last_not_of('0') + 1);
  return digits;
}

template <class Real>
bool needs_exponents(const std::vector<Real>& values) {
  Real least = std::numeric_limits<Real>::infinity();
  Real most = 0;
  for (const Real value : values) {
    if (!std::isfinite(value) || value == 0) continue;
    least = std::min(least, std::fabs(value));
    most = std::max(most, std::fabs(value));
  }
  return most >= (sizeof(Real) == 4 ? 1e6 : 1e8) || least < Real(1e-4) || most / least > 1000;
}

void align_right(std::vector<std::string>& texts, std::size_t width = 0) {
  for (const std::string& text : texts) width = std::max(width, text.size());
  for (std::string& text : texts) text.insert(0, width - text.size(), ' ');
}

template <class Real>
std::vector<std::string> aligned_reals(const std::vector<Real>& values, bool shows_plus) {
  const bool has_exponents = needs_exponents(values);
  const auto format = has_exponents ? std::chars_format::scientific : std::chars_format::fixed;
  std::size_t decimals = 0;
  std::size_t exponent_size = 0;
  bool has_missing = false;
  for (const Real value : values) {
    has_missing |= !std::isfinite(value);
    const Digits digits = std::isfinite(value) ? shortest_digits(value, format) : Digits{};
    decimals = std::max(decimals, digits.fraction.size());
    exponent_size = std::max(exponent_size, digits.exponent.size());
  }

  std::vector<std::string> texts;
  for (const Real value : values) {
    std::string text = shows_plus && (std::isnan(value) || !std::signbit(value)) ? "+" : "";
    if (!std::isfinite(value)) {
      text += std::isnan(value) ? "nan" : value < 0 ? "-inf" : "inf";
    } else if (has_exponents) {
      Digits digits = digits_of(value, format, static_cast<int>(decimals));
      digits.exponent.insert(1, exponent_size - std::min(exponent_size, digits.exponent.size()),
                             '0');
      text += digits.whole + '.' + digits.fraction + 'e' + digits.exponent;
    } else {
      Digits digits = shortest_digits(value, format);
      digits.fraction.resize(decimals, ' ');
      text += digits.whole + '.' + digits.fraction;
    }
    texts.push_back(text);
  }
  align_right(texts, has_missing && shows_plus ? 4 : 0);
  return texts;
}

template <class T>
std::vector<std::string> aligned(std::span<const std::byte> bytes) {
  const auto every = [&](std::size_t offset) {
    std::vector<std::conditional_t<std::same_as<T, bool>, char, real_t<T>>> values(bytes.size() /
                                                                                   sizeof(T));
    for (std::size_t k = 0; k < values.size(); ++k) {
      std::memcpy(&values[k], &bytes[k * sizeof(T) + offset], sizeof values[k]);
    }
    return values;
  };
  std::vector<std::string> texts;
  if constexpr (Floating<T>) {
    texts = aligned_reals(every(0), false);
    if constexpr (is_complex<T>) {
      const auto imaginary = aligned_reals(every(sizeof(T) / 2), true);
      for (std::size_t k = 0; k < texts.size(); ++k) {
        const std::size_t end = imaginary[k].find_last_not_of(' ') + 1;
        texts[k] += imaginary[k].substr(0, end) + 'j' + imaginary[k].substr(end);
      }
    }
  } else {
    for (const auto value : every(0)) {
      texts.push_back(Integer<T> ? std::to_string(value) : value != 0 ? " True" : "False");
    }
    align_right(texts);
  }
  return texts;
}

}  // namespace

std::vector<std::string> aligned_numbers(std::span<const std::byte> bytes, EntryType type) {
  std::vector<std::string> texts;
  with_entry_type(EntryTypes{}, type, [&]<class T>(T /*entry*/) { texts = aligned<T>(bytes); });
  return texts;
}

}  // namespace tenspace::detail
