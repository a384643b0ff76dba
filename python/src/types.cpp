#include "types.hpp"

#include <tenspace/core/queue.hpp>

namespace tenspace::python {
const char* name_of(Device device) { return device == Device::cpu ? "cpu" : "cuda"; }

std::string name_of(EntryType type) {
  if (type.kind < Kind::real) return to_string(type);
  return (type.kind == Kind::real ? "float" : "complex") + std::to_string(8 * type.bytes);
}

void refuse_type(const std::string& reason) {
  throw nb::type_error(message(Call::name(), ": ", reason).c_str());
}

void require_built(Device device) {
  if (device == Device::cuda && detail::is_host<Kokkos::DefaultExecutionSpace>) {
    throw DeviceError(message(Call::name(), ": this tenspace was built without CUDA; ",
                              "install it again with TENSPACE_CUDA=native"));
  }
}

void synchronize(Device device) {
  with_device(device, []<class Exec>(Backend<Exec>) { Queue<Exec>::current().fence(); });
}

TypeName::operator EntryType() const {
  if (name == "float") return entry_type<double>;
  if (name == "complex") return entry_type<complex<double>>;
  if (const auto found = find_type([&](EntryType type) { return name_of(type) == name; }))
    return *found;
  refuse_type("there is no dtype '" + name + "'; try float32, float64, complex64 or complex128");
}

DeviceName::operator Device() const {
  if (name == "cpu") return Device::cpu;
  if (name != "cuda" && !name.starts_with("cuda:"))
    throw ValueError(
        message(Call::name(), ": the device must be 'cpu' or 'cuda', got '", name, "'"));
  require_built(Device::cuda);
  const std::string own = message("cuda:", Backend<Kokkos::DefaultExecutionSpace>::device());
  if (name != "cuda" && name != own) {
    throw DeviceError(message(Call::name(), ": this process uses ", own, ", not ", name,
                              "; choose its GPU with CUDA_VISIBLE_DEVICES"));
  }
  return Device::cuda;
}

}  // namespace tenspace::python
