#pragma once

#include <array>
#include <functional>
#include <mutex>
#include <string>
#include <utility>

#include <hdf5.h>

#include "io/formats.hpp"

namespace tenspace::detail::hdf5 {

/// Calls to HDF5 are made while one of these lives. It holds a lock, since few builds are safe for
/// threads, and turns off the printing of errors.
class Calls {
 public:
  /// `fail(why)` throws.
  explicit Calls(std::function<void(const std::string&)> fail = {}) : fail_(std::move(fail)) {
    H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }

  Calls(const Calls&) = delete;
  Calls& operator=(const Calls&) = delete;
  ~Calls() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_); }

  /// Returns a status or an identifier, or fails with the innermost cause if that is negative.
  template <class Result>
  Result operator()(Result result) const {
    if (result >= 0) return result;
    const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
      if (depth == 0) *static_cast<const char**>(text) = error->desc;
      return 0;
    };
    const char* cause = "HDF5 gives no reason";
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, static_cast<void*>(&cause));
    const std::string text = cause;
    fail_(text.starts_with("truncated file") ? "the file is cut short" : text);
    return result;
  }

 private:
  inline static std::recursive_mutex mutex;
  std::lock_guard<std::recursive_mutex> lock_{mutex};
  std::function<void(const std::string&)> fail_;
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

/// Owns an identifier of any kind, or a negative one.
class Id {
 public:
  explicit Id(hid_t id = -1) : id_(id) {}
  Id(Id&& other) noexcept : id_(other.release()) {}
  Id& operator=(Id&& other) noexcept { return std::swap(id_, other.id_), *this; }
  ~Id() {
    const Calls quiet;
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)
  hid_t release() { return std::exchange(id_, -1); }

 private:
  hid_t id_;
};

inline bool is_dataset(hid_t object) { return object >= 0 && H5Iget_type(object) == H5I_DATASET; }

/// The type in memory, with h5py's conventions for bool and complex numbers.
inline Id native_type(EntryType type) {
  if (type.kind == Kind::complex) {
    Id pair(H5Tcreate(H5T_COMPOUND, type.bytes));
    const Id part = native_type({Kind::real, type.bytes / 2});
    H5Tinsert(pair, "r", 0, part);
    H5Tinsert(pair, "i", type.bytes / 2, part);
    return pair;
  }
  if (type.kind == Kind::boolean) {
    Id truth(H5Tenum_create(H5T_NATIVE_INT8));
    for (const std::int8_t value : std::array<std::int8_t, 2>{0, 1})
      H5Tenum_insert(truth, value == 0 ? "FALSE" : "TRUE", &value);
    return truth;
  }
  if (type.kind == Kind::real)
    return Id(H5Tcopy(type.bytes == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE));
  Id integer(H5Tcopy(type.bytes == 1   ? H5T_NATIVE_UINT8
                     : type.bytes == 2 ? H5T_NATIVE_UINT16
                     : type.bytes == 4 ? H5T_NATIVE_UINT32
                                       : H5T_NATIVE_UINT64));
  if (type.kind == Kind::signed_integer) H5Tset_sign(integer, H5T_SGN_2);
  return integer;
}

/// Selects a box in a dataset, and returns its spaces in the file and in memory.
inline std::pair<Id, Id> select(const Calls& call, hid_t dataset, const FileBox& box) {
  std::vector<hsize_t> starts;
  std::vector<hsize_t> counts;
  for (const RowRange& side : box) starts.push_back(side.start), counts.push_back(side.count);
  Id in_file(call(H5Dget_space(dataset)));
  if (!box.empty())
    call(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, starts.data(), nullptr, counts.data(),
                             nullptr));
  return {std::move(in_file),
          Id(call(H5Screate_simple(static_cast<int>(box.size()), counts.data(), nullptr)))};
}

}  // namespace tenspace::detail::hdf5
