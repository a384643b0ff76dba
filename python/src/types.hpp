#pragma once

// Entry types and devices, which Python chooses at run time.

#include <algorithm>
#include <array>
#include <string>

#include <tenspace/array/transfer/copy.hpp>
#include <tenspace/core/backend.hpp>

#include "core/message.hpp"
#include "interpreter.hpp"

namespace tenspace::python {

namespace ts = ::tenspace;
using detail::entry_type;
using detail::EntryType;
using detail::Kind;
using detail::message;

enum class Device { cpu, cuda };

template <class Exec>
inline constexpr Device device_of = detail::is_host<Exec> ? Device::cpu : Device::cuda;

/// "cpu" or "cuda".
const char* name_of(Device device);

/// NumPy's name, such as "float32".
std::string name_of(EntryType type);

/// The first of all entry types that `fits`.
template <class Fits>
std::optional<EntryType> find_type(const Fits& fits) {
  constexpr auto types = []<class... T>(detail::TypeList<T...>) {
    return std::array{entry_type<T>...};
  }(detail::EntryTypes());
  const auto found = std::ranges::find_if(types, fits);
  return found != types.end() ? std::optional(*found) : std::nullopt;
}

/// Throws Python's TypeError, naming the call.
[[noreturn]] void refuse_type(const std::string& reason);

/// Throws DeviceError in a build without CUDA.
void require_built(Device device);

/// Waits for the work that is queued on it.
void synchronize(Device device);

/// The argument `dtype`: a name, or the type of NumPy, CuPy, PyTorch or Python that has it.
struct TypeName {
  std::string name;
  operator EntryType() const;  // NOLINT(google-explicit-constructor)
};

/// The argument `device`: a name, or an object that prints as one.
struct DeviceName {
  std::string name;
  operator Device() const;  // NOLINT(google-explicit-constructor)
};

/// Returns `f(Backend<Exec>())` for the backend that serves `device`.
template <class F>
auto with_device([[maybe_unused]] Device device, const F& f) {
  TENSPACE_IF_CUDA(if (device == Device::cuda) return f(Backend<Kokkos::Cuda>());)
  return f(Backend<Host>());
}

/// Returns `f(T(), Backend<Exec>())` for float or double.
template <class F>
auto with_real_types(EntryType type, Device device, const F& f) {
  if (type.kind != Kind::real) refuse_type("needs float32 or float64, got " + name_of(type));
  return with_device(device, [&](auto on) { return type.bytes == 4 ? f(0.0F, on) : f(0.0, on); });
}

/// The same for all four floating types.
template <class F>
auto with_types(EntryType type, Device device, const F& f) {
  if (type.kind < Kind::real)
    refuse_type("needs float32, float64, complex64 or complex128, got " + name_of(type));
  if (type.kind == Kind::real) return with_real_types(type, device, f);
  return with_device(device, [&](auto on) {
    return type.bytes == 8 ? f(complex<float>(), on) : f(complex<double>(), on);
  });
}

}  // namespace tenspace::python

namespace nanobind::detail {

template <>
struct type_caster<tenspace::python::TypeName> {
  NB_TYPE_CASTER(tenspace::python::TypeName, const_name("object"))

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*kept*/) noexcept try {
    const std::string text = str(getattr(source, "__name__", source)).c_str();
    value.name = text.substr(text.rfind('.') + 1);
    return true;
  } catch (const python_error&) {
    return false;
  }
};

template <>
struct type_caster<tenspace::python::DeviceName> {
  NB_TYPE_CASTER(tenspace::python::DeviceName, const_name("object"))

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*kept*/) noexcept try {
    value.name = str(source).c_str();
    return true;
  } catch (const python_error&) {
    return false;
  }
};

}  // namespace nanobind::detail
