#include "core/message.hpp"
#include "io/hdf5_handle.hpp"

namespace tenspace::detail {
namespace hdf5 {
namespace {

/// Changes a copy of the existing file, so that a failure loses none of its datasets.
class Sink final : public ArraySink {
 public:
  Sink(const OutputFile& output, const ArrayLayout& layout) : output_(output), layout_(layout) {
    const Calls call = writing();
    const char* const partial = output.partial().c_str();
    const char* const name = layout.options.dataset.c_str();
    if (is_hdf5(output.target())) {
      std::error_code error;
      std::filesystem::copy_file(output.target(), partial,
                                 std::filesystem::copy_options::overwrite_existing, error);
      if (error) output.fail(error.message());
      file_ = Id(call(H5Fopen(partial, H5F_ACC_RDWR, H5P_DEFAULT)));
      remove_old(call, name);
    } else {
      file_ = Id(call(H5Fcreate(partial, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)));
    }
    const Id with_groups(call(H5Pcreate(H5P_LINK_CREATE)));
    call(H5Pset_create_intermediate_group(with_groups, 1));
    const std::vector<hsize_t> extents(layout.shape.begin(), layout.shape.end());
    const Id space(call(H5Screate_simple(layout.shape.rank(), extents.data(), nullptr)));
    dataset_ = Id(call(H5Dcreate2(file_, name, native_type(layout.type), space, with_groups,
                                  H5P_DEFAULT, within_file(call))));
  }

  Index unit() const override {
    return layout_.type.bytes *
           (layout_.shape.rank() == 0 ? 1 : with_extent(layout_.shape, 0, 1).size());
  }

  void write(std::span<const char> bytes) override {
    const Calls call = writing();
    FileBox box = box_of(layout_.shape, nullptr);
    if (!box.empty())
      box[0] = {std::exchange(rows_, rows_ + std::ssize(bytes) / unit()),
                std::ssize(bytes) / unit()};
    const auto [in_file, in_memory] = select(call, dataset_, box);
    call(H5Dwrite(dataset_, native_type(layout_.type), in_memory, in_file, H5P_DEFAULT,
                  bytes.data()));
  }

  void close() override {
    const Calls call = writing();
    call(H5Dclose(dataset_.release()));
    call(H5Fclose(file_.release()));
  }

 private:
  Calls writing() const {
    return Calls([this](const std::string& why) { output_.fail(why); });
  }

  bool is_hdf5(const std::filesystem::path& path) const {
    std::error_code ignored;
    if (!exists(path, ignored) || file_size(path, ignored) == 0) return false;
    return writing()(H5Fis_hdf5(path.c_str())) > 0;
  }

  /// Refuses a path through an external link, since another file would then change at once.
  static Id within_file(const Calls& call) {
    Id access(call(H5Pcreate(H5P_DATASET_ACCESS)));
    call(H5Pset_elink_cb(
        access,
        [](const char*, const char*, const char*, const char*, unsigned*, hid_t, void*) -> herr_t {
          return -1;
        },
        nullptr));
    return access;
  }

  void remove_old(const Calls& call, const char* name) const {
    const Id access = within_file(call);
    if (H5Lexists(file_, name, access) <= 0) return;
    if (const Id old(H5Oopen(file_, name, access)); !is_dataset(old))
      output_.fail(
          message("its '", name, "' is a group or a link to another file, which would be lost"));
    call(H5Ldelete(file_, name, access));
  }

  const OutputFile& output_;
  ArrayLayout layout_;
  Id file_;
  Id dataset_;
  Index rows_ = 0;  // so far
};

}  // namespace
}  // namespace hdf5

std::unique_ptr<ArraySink> hdf5_sink(const OutputFile& file, const ArrayLayout& layout) {
  return std::make_unique<hdf5::Sink>(file, layout);
}

}  // namespace tenspace::detail
