#include <set>

#include "core/message.hpp"
#include "io/decode.hpp"
#include "io/hdf5_handle.hpp"

namespace tenspace::detail {
namespace hdf5 {
namespace {

Calls reading(const std::filesystem::path& path) {
  return Calls([&path](const std::string& why) { cannot_read(path, why); });
}

Id open_file(const Calls& call, const std::filesystem::path& path) {
  if (format_of(path) != FileFormat::hdf5) cannot_read(path, "it is not an HDF5 file");
  return Id(call(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)));
}

/// The text that `get(buffer, size)` gives, whose length it returns.
template <class Get>
std::string text_from(const Calls& call, const Get& get) {
  std::string text(call(get(nullptr, 0)), '\0');
  call(get(text.data(), text.size() + 1));
  return text;
}

/// HDF5 does not descend into a group that is a soft or an external link, so this does, once.
void add_datasets(const Calls& call, hid_t group, const std::string& prefix, bool follows_links,
                  std::set<std::string>& paths) {
  using Links = std::vector<std::pair<std::string, bool>>;
  const auto note = [](hid_t /*group*/, const char* name, const H5L_info_t* link,
                       void* all) noexcept -> herr_t {
    try {
      static_cast<Links*>(all)->emplace_back(name, link->type == H5L_TYPE_HARD);
      return 0;
    } catch (const std::bad_alloc&) {
      return -1;
    }
  };
  Links links;
  call(H5Lvisit(group, H5_INDEX_NAME, H5_ITER_NATIVE, note, &links));
  for (const auto& [name, is_hard] : links) {
    const Id object(H5Oopen(group, name.c_str(), H5P_DEFAULT));
    if (object < 0 || is_dataset(object)) {
      paths.insert(message(prefix, '/', name));  // a broken link is explained when it is opened
    } else if (!is_hard && follows_links && H5Iget_type(object) == H5I_GROUP) {
      add_datasets(call, object, message(prefix, '/', name), false, paths);
    }
  }
}

std::set<std::string> datasets_in(const Calls& call, hid_t file) {
  std::set<std::string> paths;
  add_datasets(call, file, "", true, paths);
  return paths;
}

template <class Names>
std::string listed(const Names& names) {
  constexpr std::size_t most = 12;
  if (names.empty()) return "none";
  const std::vector first(
      names.begin(), std::next(names.begin(), static_cast<Index>(std::min(names.size(), most))));
  return joined(first) + (names.size() > most ? " and more" : "");
}

std::optional<EntryType> entry_type_of(hid_t stored) {
  const auto bytes = static_cast<int>(std::bit_ceil(H5Tget_size(stored)));
  const auto is = [&](EntryType type) {
    return H5Tequal(Id(H5Tget_native_type(stored, H5T_DIR_ASCEND)), native_type(type)) > 0;
  };
  if (H5Tget_class(stored) == H5T_FLOAT) return EntryType{Kind::real, bytes <= 4 ? 4 : 8};
  if (H5Tget_class(stored) == H5T_INTEGER && bytes <= 8)
    return EntryType{
        H5Tget_sign(stored) == H5T_SGN_NONE ? Kind::unsigned_integer : Kind::signed_integer, bytes};
  for (const EntryType type :
       {entry_type<bool>, entry_type<complex<float>>, entry_type<complex<double>>}) {
    if (is(type)) return type;
  }
  return {};
}

std::string only_array(const Calls& call, hid_t file, const std::filesystem::path& path) {
  std::vector<std::string> arrays;
  for (const std::string& name : datasets_in(call, file)) {
    const Id dataset(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
    if (dataset < 0 || (entry_type_of(Id(H5Dget_type(dataset))) &&
                        H5Sget_simple_extent_ndims(Id(H5Dget_space(dataset))) > 0))
      arrays.push_back(name);
  }
  if (arrays.size() != 1) cannot_read(path, "name one of its datasets; it has " + listed(arrays));
  return arrays[0];
}

/// The attributes that are one string.
std::map<std::string, std::string> texts_of(const Calls& call, hid_t dataset) {
  std::map<std::string, std::string> texts;
  for (hsize_t k = 0;; ++k) {
    const Id attribute(
        H5Aopen_by_idx(dataset, ".", H5_INDEX_NAME, H5_ITER_INC, k, H5P_DEFAULT, H5P_DEFAULT));
    if (attribute < 0) return texts;
    const Id type(call(H5Aget_type(attribute)));
    if (H5Tget_class(type) != H5T_STRING ||
        H5Sget_simple_extent_npoints(Id(H5Aget_space(attribute))) != 1)
      continue;
    std::string& text = texts[text_from(
        call, [&](char* to, std::size_t size) { return H5Aget_name(attribute, size, to); })];
    if (H5Tis_variable_str(type) > 0) {
      char* letters = nullptr;
      call(H5Aread(attribute, type, static_cast<void*>(&letters)));
      const std::unique_ptr<char, herr_t (*)(void*)> owner(letters, H5free_memory);
      text = letters != nullptr ? letters : "";
    } else {
      text.resize(H5Tget_size(type));
      call(H5Aread(attribute, type, text.data()));
      text.resize(text.find_last_not_of(std::string_view(" \0", 2)) + 1);
    }
  }
}

class Source final : public ArraySource {
 public:
  Source(const std::filesystem::path& own, const std::string& name) {
    path = own, dataset = name;
    const Calls call = reading(path);
    const Id file = open_file(call, path);
    if (dataset.empty()) dataset = only_array(call, file, path);
    id_ = Id(H5Dopen2(file, dataset.c_str(), H5P_DEFAULT));
    if (id_ < 0) {
      const auto all = datasets_in(call, file);
      cannot_read(
          path, all.contains((std::filesystem::path("/") / dataset).string())
                    ? message("its link ", dataset, " leads to a file or a dataset that is missing")
                    : message("it has no dataset '", dataset, "'; it has ", listed(all)));
    }
    const Id stored(call(H5Dget_type(id_)));
    const auto entries = entry_type_of(stored);
    if (!entries) fail("does not hold plain numbers");
    type = *entries, bits = static_cast<int>(8 * H5Tget_size(stored));
    stored_bytes_ = checked_storage(call, id_, 0);
    shape = checked_shape(call);
    attributes = texts_of(call, id_);
  }

  RawTensor read(const FileBox& box, EntryType wanted) const override {
    const Shape own = shape_of(box);
    require_may_unpack(path, stored_bytes_, static_cast<std::size_t>(own.size() / 8 * bits));
    RawTensor stored = allocate<Host>(own, type.bytes);
    acquire<Host>(stored, Access::write);
    const Calls call([&](const std::string& why) { fail("is damaged: " + why); });
    const auto [in_file, in_memory] = select(call, id_, box);
    call(H5Dread(id_, native_type(type), in_memory, in_file, H5P_DEFAULT, stored.data));
    if (wanted == type && type.kind != Kind::boolean) return stored;
    RawTensor array = allocate<Host>(own, wanted.bytes);
    acquire<Host>(array, Access::write);
    decode_entries(path, type,
                   {stored.entries<char>(), static_cast<std::size_t>(own.size() * type.bytes)},
                   wanted, array.data);
    return array;
  }

 private:
  [[noreturn]] void fail(const std::string& why) const {
    cannot_read(path, message("its dataset ", dataset, ' ', why));
  }

  Shape checked_shape(const Calls& call) const {
    const Id space(call(H5Dget_space(id_)));
    if (H5Sget_simple_extent_type(space) == H5S_NULL) fail("has no value");
    std::vector<hsize_t> extents(call(H5Sget_simple_extent_ndims(space)));
    call(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
    double size = 1;
    for (const hsize_t extent : extents) size *= static_cast<double>(std::max<hsize_t>(extent, 1));
    if (extents.size() > max_rank || size > 0x1p56)
      fail(message("has shape (", joined(extents), "), beyond the limit of ", max_rank,
                   " axes and 2^56 entries"));
    return Shape(std::vector<Index>(extents.begin(), extents.end()));
  }

  /// The size of the files that hold a dataset. Throws if a filter or a file is missing, since for
  /// a virtual dataset HDF5 would give zeros.
  std::size_t checked_storage(const Calls& call, hid_t own, int depth) {
    const Id layout(call(H5Dget_create_plist(own)));
    for (int k = 0; k < call(H5Pget_nfilters(layout)); ++k) {
      std::array<char, 64> name{};
      const H5Z_filter_t filter = call(
          H5Pget_filter2(layout, k, nullptr, nullptr, nullptr, name.size(), name.data(), nullptr));
      if (H5Zfilter_avail(filter) <= 0)
        fail(message("needs the filter ", filter, " (", name.data(),
                     "); install its plugin, or set HDF5_PLUGIN_PATH"));
    }
    if (H5Pget_external_count(layout) > 0)
      fail("lies in raw external files, which are not supported");
    const std::filesystem::path file =
        text_from(call, [&](char* to, std::size_t size) { return H5Fget_name(own, to, size); });
    std::error_code ignored;
    std::size_t bytes =
        checked_.emplace(file, "").second ? std::filesystem::file_size(file, ignored) : 0;

    std::size_t sources = 0;
    if (H5Pget_layout(layout) == H5D_VIRTUAL) call(H5Pget_virtual_count(layout, &sources));
    for (std::size_t k = 0; k < sources; ++k) {
      const std::string link = text_from(call, [&](char* to, std::size_t size) {
        return H5Pget_virtual_filename(layout, k, to, size);
      });
      const std::string name = text_from(call, [&](char* to, std::size_t size) {
        return H5Pget_virtual_dsetname(layout, k, to, size);
      });
      const std::filesystem::path other = link == "." ? file : source_file(file, link);
      if (!checked_.emplace(other, name).second) continue;
      const Id opened(H5Fopen(other.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
      const Id source(opened < 0 ? -1 : H5Dopen2(opened, name.c_str(), H5P_DEFAULT));
      constexpr int most_depth = 8;
      if (source < 0 || depth == most_depth)
        fail(
            message("is virtual, and its part ", name, " in '", link, "' is missing or cut short"));
      bytes += checked_storage(call, source, depth + 1);
    }
    return bytes;
  }

  /// Where HDF5 looks for the file that a virtual dataset in `file` names.
  static std::filesystem::path source_file(const std::filesystem::path& file,
                                           const std::filesystem::path& link) {
    std::error_code ignored;
    if (link.is_absolute() && exists(link, ignored)) return link;
    const auto relative = link.is_absolute() ? link.filename() : link;
    return exists(file.parent_path() / relative, ignored) ? file.parent_path() / relative
                                                          : relative;
  }

  Id id_;  // which keeps its file open
  std::size_t stored_bytes_ = 0;
  std::set<std::pair<std::filesystem::path, std::string>> checked_;  // files, and datasets in them
};

}  // namespace
}  // namespace hdf5

SourceHandle hdf5_source(const std::filesystem::path& path, const std::string& dataset) {
  return std::make_shared<const hdf5::Source>(path, dataset);
}

std::vector<std::string> dataset_paths(const std::filesystem::path& path) {
  const hdf5::Calls call = hdf5::reading(path);
  const auto paths = hdf5::datasets_in(call, hdf5::open_file(call, path));
  return {paths.begin(), paths.end()};
}

}  // namespace tenspace::detail
