#include <tenspace/array/print.hpp>

#include "array/number_format.hpp"

namespace tenspace::detail {
namespace {

constexpr Index most_entries_shown = 1000;
constexpr Index edge_items = 3;
constexpr std::size_t line_width = 75;

/// Copies the edges of each axis along which `to` is shorter.
template <class Exec>
void copy_edges(const RawTensor& from, const RawTensor& to, int axis = 0) {
  if (axis == from.shape.rank()) return copy_entries<Exec>("print", from, to);
  const Index extent = from.shape[axis];
  if (extent == to.shape[axis]) return copy_edges<Exec>(from, to, axis + 1);
  for (const bool is_far : {false, true}) {
    copy_edges<Exec>(narrow(from, axis, is_far ? extent - edge_items : 0, edge_items),
                     narrow(to, axis, is_far ? edge_items : 0, edge_items), axis + 1);
  }
}

/// Puts brackets, line breaks and dots around the texts of the entries that are shown.
struct Page {
  const Shape& shape;
  const Shape& shown;
  std::vector<std::string>::const_iterator next;
  std::string text;

  void add_block(int axis) {
    text += '[';
    for (Index k = 0; k < shown[axis]; ++k) {
      if (k == edge_items && shown[axis] < shape[axis]) add_item(axis, "...", false);
      const bool is_row = axis == shape.rank() - 1;
      add_item(axis, is_row ? *next++ : "", k == 0);
      if (!is_row) add_block(axis + 1);
    }
    text += ']';
  }

  void add_item(int axis, const std::string& item, bool is_first) {
    const int inner_axes = shape.rank() - 1 - axis;
    const std::size_t column = text.size() - (text.rfind('\n') + 1);
    const bool fits = column + 1 + item.size() + shape.rank() <= line_width;
    if (!is_first && inner_axes == 0 && fits) {
      text += ' ';
    } else if (!is_first) {
      text.erase(text.find_last_not_of(' ') + 1);
      text.append(std::max(inner_axes, 1), '\n').append(axis + 1, ' ');
    }
    text += item;
  }
};

}  // namespace

template <class Exec>
std::string printed(const RawTensor& array, EntryType type) {
  if (array.shape.size() == 0) return "[]";
  std::vector<Index> extents(array.shape.begin(), array.shape.end());
  if (array.shape.size() > most_entries_shown) {
    for (Index& extent : extents) extent = std::min(extent, 2 * edge_items);
  }
  const RawTensor shown = allocate<Exec>(Shape(extents), type.bytes);
  copy_edges<Exec>(array, shown);
  std::vector<std::byte> bytes(shown.shape.size() * type.bytes);
  copy_to_host<Exec>("print", shown, bytes.data());

  const std::vector<std::string> numbers = aligned_numbers(bytes, type);
  if (array.shape.rank() == 0) return numbers[0].substr(numbers[0].find_first_not_of(' '));
  Page page{array.shape, shown.shape, numbers.begin(), {}};
  page.add_block(0);
  return page.text;
}

#define TENSPACE_INSTANTIATE(Exec) template std::string printed<Exec>(const RawTensor&, EntryType);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
