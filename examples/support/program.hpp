#pragma once

#include <filesystem>
#include <functional>
#include <iostream>
#include <variant>

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

/// Grey (rows, columns) or colour (rows, columns, 3), from 0 to 1.
using Picture = ts::Tensor<const float>;

/// The folder that a program writes to.
class Results {
 public:
  explicit Results(std::filesystem::path folder);

  /// Writes `name`.npy.
  template <ts::Expression X>
  void save(const std::string& name, const X& values) const {
    ts::save_npy(path(name + ".npy"), values);
  }

  /// Writes picture.png, with panels of one height side by side.
  void draw(const std::vector<Picture>& panels) const;

  /// Tells the user where a file is written.
  std::filesystem::path path(const std::string& name) const;

 private:
  std::filesystem::path folder_;
};

/// Numbers must be finite, and integers not negative.
struct Option {
  const char* name;
  std::variant<std::string*, std::vector<std::string>*, double*, ts::Index*, bool*> value;
  const char* help;
};

/// Reads the command line, and runs `work` on the default backend. Returns the exit status.
int run(int argc, char** argv, const std::vector<Option>& options,
        const std::function<void(const Results&)>& work);

/// Throws ValueError with the given message unless the condition holds.
void require(bool condition, const char* complaint);

/// Throws unless `values`, which came from `path`, has entries and all of them are finite.
template <class T, class Exec>
ts::Tensor<T, Exec> usable(const ts::Tensor<T, Exec>& values, const std::string& path) {
  if (values.size() > 0 && ts::all(ts::isfinite(values))) return values;
  throw ts::ValueError(path + " is empty, or has values that are not finite");
}

template <class T, class Exec = ts::Device>
ts::Tensor<T, Exec> load_array(const std::string& path) {
  return usable(ts::load_npy<T, Exec>(path), path);
}

/// A PNG, whose colours are averaged, or a `.npy` file of two axes. Without a path, a photograph.
ts::Tensor<float> load_grey(const std::string& path);

/// Scaled so that the least entry is 0 and the largest 1.
Picture stretched(const Picture& values);

/// An arbitrary colour for each label.
Picture coloured(const ts::Tensor<const ts::Index>& labels);

/// The (row, column) of each pixel, from 0 to 1, in shape (side², 2).
ts::Tensor<float> unit_square(ts::Index side);

}  // namespace examples
