// convert IN DATASET OUT TYPE [FIRST END]...: copies a region of an array file, for exchange.py.

#include <iostream>

#include <tenspace/core/runtime.hpp>
#include <tenspace/io/io.hpp>

namespace ts = tenspace;

int main(int argc, char** argv) try {
  const ts::Runtime runtime;
  const std::vector<std::string> words(argv + 1, argv + argc);
  std::vector<ts::Slice> region;
  for (std::size_t k = 4; k + 1 < words.size(); k += 2)
    region.push_back(ts::slice(std::stol(words[k]), std::stol(words[k + 1])));
  const ts::StoredArray array = ts::open_array(words.at(0), words.at(1));
  const auto copy_if = [&]<class T>(const char* name, T /*type*/) {
    if (words.at(3) == name)
      ts::save_array(words[2], array.read<T, ts::Host>(region), {"/copy/values"});
  };
  copy_if("?", false);
  copy_if("u2", std::uint16_t{});
  copy_if("i4", std::int32_t{});
  copy_if("f8", 0.0);
  copy_if("c8", ts::complex<float>());
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
