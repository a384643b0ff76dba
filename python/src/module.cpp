// The extension module: errors, the runtime and its memory.

#include <tenspace/core/memory.hpp>

#include "binding.hpp"

namespace tenspace::python {
namespace {

template <class Own>
void raise_as(PyObject* type) {
  nb::register_exception_translator(
      [](const std::exception_ptr& error, void* kind) {
        try {
          std::rethrow_exception(error);
        } catch (const Own& own) {
          PyErr_SetString(static_cast<PyObject*>(kind), own.what());
        }
      },
      type);
}

template <class Own>
void def_error(nb::module_& m, const char* name, PyObject* base, const char* doc) {
  nb::exception<Own>(m, name, base).attr("__doc__") = doc;
}

// Later translators are tried first. Any other Error becomes a RuntimeError.
void bind_errors(nb::module_& m) {
  raise_as<ValueError>(PyExc_ValueError);
  raise_as<IndexError>(PyExc_IndexError);
  raise_as<IoError>(PyExc_OSError);
  raise_as<MemoryError>(PyExc_MemoryError);
  def_error<ShapeError>(m, "ShapeError", PyExc_ValueError, "Shapes that do not fit together.");
  def_error<SpaceError>(m, "SpaceError", PyExc_ValueError, "Spaces that do not fit together.");
  def_error<LinAlgError>(m, "LinAlgError", PyExc_ValueError, "A matrix that is singular.");
  def_error<DeviceError>(m, "DeviceError", PyExc_RuntimeError,
                         "Entries on another device, a missing GPU, or a failure of one.");
}

void bind_runtime(nb::module_& m) {
  m.def("_start", start_runtime);
  m.def("version", version, "The version of tenspace.");
  def(
      m, "devices",
      [] {
        std::map<std::string, std::string> all{{"cpu", Backend<Host>::description()}};
        TENSPACE_IF_CUDA(all["cuda"] = Backend<Kokkos::Cuda>::description();)
        return all;
      },
      "The devices of this build, each with a description.");
  def(
      m, "synchronize", [] { synchronize(device_of<Kokkos::DefaultExecutionSpace>); },
      "Waits for the work that is queued on the GPU, as timing needs.");
  def(
      m, "memory_usage",
      [](const DeviceName& device) {
        const MemoryUsage usage =
            with_device(device, []<class Exec>(Backend<Exec>) { return memory_usage<Exec>(); });
        return std::map<std::string, std::size_t>{{"current_bytes", usage.current_bytes},
                                                  {"peak_bytes", usage.peak_bytes},
                                                  {"cached_bytes", usage.cached_bytes}};
      },
      "device"_a = "cpu", "The current_bytes, peak_bytes and cached_bytes of a device's pool.");
  def(
      m, "set_memory_limit",
      [](std::optional<std::size_t> bytes, const DeviceName& device) {
        with_device(device, [&]<class Exec>(Backend<Exec>) { set_memory_limit<Exec>(bytes); });
      },
      "bytes"_a, "device"_a = "cpu",
      "Caps a device's pool, beyond which an allocation raises MemoryError. None lifts the cap.");
  def(
      m, "release_cached_memory",
      [] {
        release_cached_memory<Host>();
        TENSPACE_IF_CUDA(release_cached_memory<Kokkos::Cuda>();)
      },
      "Returns freed memory to the system, so that other libraries can have it.");
}

}  // namespace
}  // namespace tenspace::python

NB_MODULE(_core, m) {  // NOLINT: the macro's own code
  using namespace tenspace::python;
  nanobind::set_leak_warnings(false);  // objects may live until exit
  for (const auto bind :
       {bind_errors, bind_runtime, bind_claims, bind_arrays, bind_spaces, bind_elements,
        bind_sparse, bind_operator, bind_operators, bind_transforms, bind_entrywise, bind_pde,
        bind_functional, bind_functionals, bind_solvers, bind_files, bind_imaging})
    bind(m);
}
