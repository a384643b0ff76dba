// Arrays and matrices in files.

#include <tenspace/io/io.hpp>

#include "binding.hpp"

namespace tenspace::python {
namespace {

using Type = const std::optional<TypeName>&;

Array from_file(const RawTensor& values, EntryType type, Device device) {
  return Array{values, type}.row_major_on(device);
}

Array read_region(const StoredArray& stored, const std::vector<Slice>& region, Type wanted,
                  Device device) {
  const EntryType type = wanted ? *wanted : source_of(stored).type;
  return from_file(detail::read_region(source_of(stored), region, type), type, device);
}

/// An ArrayWriter of any type. Its mutex is taken without the GIL.
struct Writer {
  std::shared_ptr<detail::ErasedWriter> file;
  EntryType type;
  std::mutex mutex;

  void append(const Array& slab) {
    const std::lock_guard lock(mutex);
    detail::append_to(open_file(), slab.row_major_on(Device::cpu).values, slab.values.shape,
                      nullptr);
  }

  void close(bool is_complete) {
    const std::lock_guard lock(mutex);
    if (is_complete) detail::commit(open_file());
    file.reset();
  }

  detail::ErasedWriter& open_file() const {
    if (!file) detail::refuse("ArrayWriter", "it is closed");
    return *file;
  }
};

void save(const Path& path, const Operand& values, const WriterOptions& options) {
  const Array array = values.as_it_is();
  Writer writer{detail::new_writer(path, array.values.shape, array.type, options), array.type, {}};
  writer.append(array);
  writer.close(true);
}

void bind_stored_arrays(nb::module_& m) {
  nb::class_<StoredArray> stored(
      m, "StoredArray", "An array in a file, of which only the parts that are read take memory.");
  stored
      .def_prop_ro(
          "shape", [](const StoredArray& a) { return tuple_of(a.shape()); },
          "The shape of all of it.")
      .def_prop_ro(
          "dtype", [](const StoredArray& a) { return name_of(source_of(a).type); },
          "The type in which it is read by default.")
      .def_prop_ro("dataset", &StoredArray::dataset, "The path of an HDF5 dataset, or else ''.")
      .def_prop_ro("channel_axis", &StoredArray::channel_axis,
                   "The axis of a TIFF's colour channels, if it has several.")
      .def("attribute", &StoredArray::attribute, "name"_a,
           "An HDF5 attribute that is text, or else ''.")
      .def("swapped", &StoredArray::swapped, "The same entries, with the first two axes exchanged.")
      .def("picked", &StoredArray::picked, "indices"_a,
           "The entries at some indices of the first axis.")
      .def("__repr__", [](const StoredArray& a) {
        return message("<StoredArray of ", name_of(source_of(a).type), ", shape ", a.shape(),
                       ", in ", source_of(a).path, '>');
      });
  def(
      stored, "read",
      [](const StoredArray& a, const std::optional<Subscripts>& subscripts, Type type,
         const DeviceName& device) {
        std::vector<Slice> region;
        for (const detail::Subscript& subscript : subscripts.value_or(Subscripts()).list) {
          if (!std::holds_alternative<Slice>(subscript))
            refuse_type("the region must be slices, as in np.s_[2:3, :10]");
          region.push_back(std::get<Slice>(subscript));
        }
        return read_region(a, region, type, device);
      },
      "region"_a = nb::none(), nb::kw_only(), "dtype"_a = nb::none(), "device"_a = "cpu",
      "Reads all of it, or some slices with a step of 1, such as `np.s_[2:3, :10]`.");
  def(
      m, "open_array",
      [](const InputPath& path, const std::string& dataset) { return open_array(path, dataset); },
      "path"_a, "dataset"_a = "",
      "Opens .npy, HDF5 or TIFF, also a folder of TIFFs or those that a name with * matches.");
  def(
      m, "hdf5_datasets", [](const InputPath& path) { return hdf5_datasets(path); }, "path"_a,
      "The paths of the datasets in an HDF5 file.");
}

void bind_readers(nb::module_& m) {
  const auto own_type = "dtype"_a = nb::none();
  const auto dtype = "dtype"_a = "float64";
  const auto device = "device"_a = "cpu";
  def(
      m, "load_array",
      [](const InputPath& path, const std::string& dataset, Type type, const DeviceName& place) {
        return read_region(open_array(path, dataset), {}, type, place);
      },
      "path"_a, "dataset"_a = "", nb::kw_only(), own_type, device,
      "Reads all of `open_array(path, dataset)`.");
  def(
      m, "load_npz",
      [](const InputPath& path, const std::string& name, const TypeName& type,
         const DeviceName& place) {
        return from_file(detail::read_npz(path, name, type), type, place);
      },
      "path"_a, "name"_a, nb::kw_only(), dtype, device, "Reads one array of a .npz archive.");
  def(
      m, "npz_names", [](const InputPath& path) { return npz_names(path); }, "path"_a,
      "The names of the arrays in a .npz archive.");
  def(
      m, "load_png",
      [](const InputPath& path, const TypeName& type, const DeviceName& place) {
        return with_real_types(type, place, [&]<class T, class Exec>(T, Backend<Exec>) {
          return wrapped(load_png<T, Exec>(path));
        });
      },
      "path"_a, nb::kw_only(), dtype, device,
      "Reads a PNG, scaled to [0, 1]. Colours are on the last axis.");
  def(
      m, "load_matrix_market",
      [](const InputPath& path, const TypeName& type, const DeviceName& place,
         Index max_empty_rows) {
        return with_types(type, place, [&]<class T, class Exec>(T, Backend<Exec>) {
          return wrapped(load_matrix_market<T, Exec>(path, {max_empty_rows}));
        });
      },
      "path"_a, nb::kw_only(), dtype, device,
      "max_empty_rows"_a = MatrixMarketOptions().max_empty_rows,
      "Reads a Matrix Market file of any format, field and symmetry.");
}

void bind_writers(nb::module_& m) {
  const auto dataset = "dataset"_a = WriterOptions().dataset;
  const auto has_channels = "has_channels"_a = false;
  def(
      m, "save_array",
      [](const Path& path, const Operand& values, const std::string& name, bool channels) {
        save(path, values, {name, channels});
      },
      "path"_a, "values"_a, nb::kw_only(), dataset, has_channels,
      "Writes .npy, HDF5 or TIFF, by the extension. An existing file is replaced only once the new "
      "one is complete.");
  def(
      m, "save_png",
      [](const Path& path, const Operand& values, int bit_depth) {
        const Array own = values.as_it_is();
        if (own.type.kind != Kind::real)
          refuse_type("a PNG is written from floats in [0, 1], got " + name_of(own.type));
        return with_real_types(own.type, own.device, [&]<class T, class Exec>(T, Backend<Exec>) {
          return save_png(path, Tensor<T, Exec>(own.values), {bit_depth});
        });
      },
      "path"_a, "values"_a, nb::kw_only(), "bit_depth"_a = 8,
      "Writes values in [0, 1] as a PNG, and returns how many were clipped.");
  def(
      m, "save_matrix_market",
      [](const Path& path, const CsrMatrix& a) {
        dispatch(a, [&](const auto& A) { save_matrix_market(path, A); });
      },
      "path"_a, "matrix"_a, "Writes a Matrix Market file that is read back exactly.");

  nb::class_<Writer> writer(m, "ArrayWriter",
                            "Writes an array in slabs along its first axis. A `with` block commits "
                            "it, unless it raises.");
  def(
      writer, "__init__",
      [](Writer* self, const Path& path, const Extents& shape, const TypeName& type,
         const std::string& name, bool channels) {
        new (self)
            Writer{detail::new_writer(path, shape_of(shape), type, {name, channels}), type, {}};
      },
      "path"_a, "shape"_a, "dtype"_a, nb::kw_only(), dataset, has_channels,
      "Starts a file of the format that the extension names.");
  def(
      writer, "append",
      [](Writer& w, const Operand& slab) {
        w.append(slab.as(w.type, slab.as_it_is().device, Use::argument));
      },
      "slab"_a, "Writes the next slab.");
  def(
      writer, "commit", [](Writer& w) { w.close(true); },
      "Gives the file its name. Raises ShapeError if slabs are missing.");
  writer.def("__enter__", [](Writer& w) -> Writer& { return w; }, nb::rv_policy::none);
  def(
      writer, "__exit__",
      [](Writer& w, nb::handle kind, nb::handle /*error*/, nb::handle /*traceback*/) {
        w.close(kind.is_none() && w.file);
      },
      nb::arg().none(), nb::arg().none(), nb::arg().none());
}

}  // namespace

InputPath::operator const Path&() const {
  std::error_code error;
  const bool is_missing =
      std::filesystem::status(path, error).type() == std::filesystem::file_type::not_found;
  if (!is_missing || path.native().find('*') != std::string::npos) return path;
  const WithGil gil;
  errno = ENOENT;
  PyErr_SetFromErrnoWithFilename(PyExc_OSError, path.c_str());
  throw nb::python_error();
}

void bind_files(nb::module_& m) {
  bind_stored_arrays(m);
  bind_readers(m);
  bind_writers(m);
}

}  // namespace tenspace::python
