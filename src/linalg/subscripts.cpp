// From the subscripts of `einsum`, and the axes of `tensordot`, to labels.

#include <tenspace/linalg/einsum.hpp>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

/// The labels of the axes that an ellipsis stands for, aligned at the end. They sort before
/// letters.
constexpr std::string_view batch_labels = "01234567";

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

class Subscripts {
 public:
  explicit Subscripts(std::string_view text) : text_(text) {}

  template <class Failure = ValueError, class... Words>
  [[noreturn]] void fail(const Words&... words) const {
    throw Failure(message("einsum: in \"", text_, "\", ", words...));
  }

  /// The letters of one term, and where its ellipsis is.
  std::pair<std::string, std::size_t> split(std::string term) const {
    const std::size_t ellipsis = term.find("...");
    if (ellipsis != std::string::npos) term.erase(ellipsis, 3);
    if (!std::ranges::all_of(term, is_letter)) {
      fail("each term must have only letters and at most one \"...\"");
    }
    return {term, ellipsis};
  }

  std::string input(const std::string& term, const Shape& shape) {
    auto [labels, ellipsis] = split(term);
    const Index left = shape.rank() - std::ssize(labels);
    if (left < 0 || (left > 0 && ellipsis == std::string::npos)) {
      fail<ShapeError>("the term \"", term, "\" does not fit shape ", shape);
    }
    batch_rank_ = std::max(batch_rank_, left);
    letters_ += labels;
    return left > 0 ? labels.insert(ellipsis, last_batch_labels(left)) : labels;
  }

  std::string output(const std::string& term) const {
    auto [labels, ellipsis] = split(term);
    for (const char label : labels) {
      if (std::ranges::count(labels, label) > 1) fail("the result names ", label, " twice");
      if (std::ranges::count(letters_, label) == 0) fail("no operand has the axis ", label);
    }
    if (batch_rank_ == 0) return labels;
    if (ellipsis == std::string::npos) fail("the result needs \"...\" for the batch axes");
    return labels.insert(ellipsis, last_batch_labels(batch_rank_));
  }

  /// The batch axes, and then the letters that occur once, in ASCII order.
  std::string implicit_output() const {
    std::string labels(last_batch_labels(batch_rank_));
    for (const char label : letters_) {
      if (std::ranges::count(letters_, label) == 1) labels += label;
    }
    std::ranges::sort(labels);
    return labels;
  }

 private:
  static std::string_view last_batch_labels(Index count) {
    return batch_labels.substr(batch_labels.size() - count);
  }

  std::string_view text_;
  std::string letters_;
  Index batch_rank_ = 0;
};

}  // namespace

Contraction parse_einsum(std::string_view subscripts, const std::vector<Shape>& shapes) {
  Subscripts parser(subscripts);
  std::string text(subscripts);
  std::erase(text, ' ');
  const std::size_t arrow = text.find("->");
  std::vector<std::string> terms(1);
  for (const char c : text.substr(0, arrow)) {
    if (c == ',') {
      terms.emplace_back();
    } else {
      terms.back() += c;
    }
  }
  if (terms.size() != shapes.size()) {
    parser.fail("there are ", terms.size(), " terms for ", shapes.size(), " operands");
  }
  Contraction labels;
  for (std::size_t k = 0; k < terms.size(); ++k)
    labels.inputs.push_back(parser.input(terms[k], shapes[k]));
  labels.output =
      arrow == std::string::npos ? parser.implicit_output() : parser.output(text.substr(arrow + 2));
  return labels;
}

Contraction pair_axes(const Shape& a, const Shape& b, const Axes& of_a, const Axes& of_b) {
  const std::vector<int> left = resolve_axes("tensordot", of_a, a.rank());
  const std::vector<int> right = resolve_axes("tensordot", of_b, b.rank());
  if (!std::ranges::equal(left, right, [&](int i, int j) { return a[i] == b[j]; })) {
    throw ShapeError(message("tensordot: axes (", joined(left), ") of shape ", a,
                             " do not match axes (", joined(right), ") of shape ", b));
  }
  std::string first("abcdefgh", a.rank());
  std::string second("ABCDEFGH", b.rank());
  for (std::size_t k = 0; k < left.size(); ++k) second[right[k]] = first[left[k]];
  std::string kept = first + second;
  for (const int axis : left) std::erase(kept, first[axis]);
  return {{first, second}, kept};
}

}  // namespace tenspace::detail
