#pragma once

#include <new>
#include <stdexcept>

namespace tenspace {

/// The base of everything tenspace throws. Checks run before anything is written.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Shapes that do not fit together, or that an operation cannot take.
class ShapeError : public Error {
 public:
  using Error::Error;
};

/// Elements, operators or functionals whose spaces do not fit together.
class SpaceError : public Error {
 public:
  using Error::Error;
};

/// An argument outside its allowed values.
class ValueError : public Error {
 public:
  using Error::Error;
};

/// A matrix that is singular, or that a factorisation cannot take.
class LinAlgError : public ValueError {
 public:
  using ValueError::ValueError;
};

/// An index or an axis out of range.
class IndexError : public Error {
 public:
  using Error::Error;
};

/// A file that cannot be read, understood or written.
class IoError : public Error {
 public:
  using Error::Error;
};

/// An allocation that failed. The program can go on.
class MemoryError : public Error {
 public:
  using Error::Error;
};

/// A backend that was not built, a missing GPU, or a failure that the device reports.
class DeviceError : public Error {
 public:
  using Error::Error;
};

namespace detail {

/// Throws ValueError unless `value` is finite and positive.
void require_positive(const char* call, const char* what, double value);

/// Throws ValueError unless `value` is finite and in [`low`, `high`]. Either bound may be infinite.
void require_within(const char* call, const char* what, double value, double low, double high);

/// Throws ValueError with the message "call: reason".
[[noreturn]] void refuse(const char* call, const char* reason);

[[noreturn]] void out_of_host_memory(const char* call);

/// Returns `work()`, and turns the standard containers' lack of memory into MemoryError.
template <class Work>
auto allocating(const char* call, const Work& work) try {
  return work();
} catch (const std::bad_alloc&) {
  out_of_host_memory(call);
} catch (const std::length_error&) {
  out_of_host_memory(call);
}

}  // namespace detail
}  // namespace tenspace
