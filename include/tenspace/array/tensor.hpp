#pragma once

#include <vector>

#include <tenspace/array/cast.hpp>
#include <tenspace/array/detail/assign.hpp>
#include <tenspace/array/indexing/subscripts.hpp>
#include <tenspace/core/layout.hpp>

namespace tenspace {
namespace detail {

template <class T, int Rank>
struct PointerOfRank {
  using type = typename PointerOfRank<T, Rank - 1>::type*;
};

template <class T>
struct PointerOfRank<T, 0> {
  using type = T;
};

/// Throws unless a Kokkos View of rank `rank` can describe `array`.
Kokkos::LayoutStride view_layout(const RawTensor& array, int rank);

void require_one_entry(const Shape& shape);

struct Zero {
  template <class T>
  TENSPACE_INLINE T operator()(const T& /*value*/) const {
    return T(0);
  }
};

}  // namespace detail

/// A shared handle on a strided array in the memory of `Exec`, of rank 0 to 8. Copies and views
/// share their entries, and a const handle can still write them; `Tensor<const T>` cannot.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
class Tensor {
  static_assert(Entry<T>,
                "tenspace: entries must be bool, std::int8_t to std::uint64_t, float, double, or "
                "ts::complex of either");

 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;
  using execution_space = Exec;

  /// An empty tensor of shape (0,).
  Tensor() : node_({{}, {}, sizeof(T), Shape{0}, {1}}) {}

  explicit Tensor(detail::RawTensor array) : node_(std::move(array)) {}

  template <class Writable>
    requires(std::is_const_v<T> && std::same_as<Writable, value_type>)
  Tensor(const Tensor<Writable, Exec>& other)  // NOLINT(google-explicit-constructor)
      : node_(raw_of(other)) {}

  /// Does not compile: a tensor is made of an expression by `ts::eval`.
  template <detail::Source Lazy>
  Tensor(const Lazy& /*values*/) : Tensor() {  // NOLINT(google-explicit-constructor)
    static_assert(detail::never<Lazy>,
                  "tenspace: an expression is not a tensor; write ts::eval(a + b) for a new "
                  "tensor, or keep the expression in an auto variable");
  }

  // There are no moves, which would leave a handle with a shape and no entries.
  Tensor(const Tensor&) = default;
  ~Tensor() = default;

  /// Rebinds the handle. To write entries, use `assign`.
  Tensor& operator=(const Tensor&) & = default;

  template <class X>
    requires(detail::Source<X> || !std::convertible_to<X, Tensor>)
  Tensor& operator=(const X& /*values*/) {
    static_assert(detail::never<X>,
                  "tenspace: '=' only rebinds a handle; write a.assign(values) to set its "
                  "entries, or a = ts::eval(values) for a new tensor");
    return *this;
  }

  /// Does not compile, since it would rebind a temporary and write nothing.
  template <class X>
    requires(!detail::Source<X> && std::convertible_to<X, Tensor>)
  void operator=(const X& /*values*/) && {  // NOLINT(misc-unconventional-assign-operator)
    static_assert(detail::never<X>,
                  "tenspace: '=' only rebinds a handle; write a(s).assign(b(s)) to set the entries "
                  "of a view");
  }

  /// The extent of each axis.
  const Shape& shape() const { return raw().shape; }
  /// The number of axes.
  int rank() const { return raw().shape.rank(); }
  /// The number of entries.
  Index size() const { return raw().shape.size(); }

  /// The stride along `axis`, in entries and not, as in NumPy, in bytes.
  Index stride(int axis) const { return raw().strides[detail::resolve_axis(shape(), axis)]; }

  /// Whether the entries are contiguous in `order`: row-major (C) or column-major (Fortran).
  bool is_contiguous(Order order = Order::c) const {
    return order == Order::c ? raw().is_contiguous() : raw().transposed().is_contiguous();
  }

  /// Basic indexing, which returns a view. An integer removes its axis, a slice keeps it, and axes
  /// left over stay whole.
  template <detail::BasicSubscript... Subscripts>
  Tensor operator()(const Subscripts&... subscripts) const {
    return Tensor(raw().selected(detail::resolve(shape(), subscripts...)));
  }

  /// Advanced indexing: a copy of the entries that index arrays and masks select, by NumPy's rules.
  template <class... Subscripts>
    requires detail::WithArrays<Subscripts...>
  auto operator()(const Subscripts&... subscripts) const {
    return Copied<Tensor<value_type, Exec>>(at(detail::for_one_call<Exec>(subscripts)...).copy());
  }

  /// Advanced indexing for writing, as in `a.at(mask).assign(0)`.
  template <class... Subscripts>
    requires detail::WithArrays<Subscripts...>
  Picked<T, Exec> at(const Subscripts&... subscripts) const {
    return Picked<T, Exec>(*this, subscripts...);
  }

  /// A view with the axes reversed, or in the given order.
  Tensor transpose() const { return Tensor(raw().transposed()); }
  Tensor transpose(const Axes& axes) const { return Tensor(detail::permute(raw(), axes)); }

  /// A view with the same entries, counted in `order`. Where NumPy would return a copy instead,
  /// this throws ShapeError.
  Tensor reshape(const NewShape& new_shape, Order order = Order::c) const {
    return Tensor(detail::reshape(raw(), resolve_shape(new_shape, shape()), order));
  }

  /// A view of the real parts.
  auto real() const {
    if constexpr (is_complex<T>) {
      return Part(detail::complex_part(raw(), 0));
    } else {
      return *this;
    }
  }

  /// A view of the imaginary parts; for real entries, an expression of zeros.
  auto imag() const {
    if constexpr (is_complex<T>) {
      return Part(detail::complex_part(raw(), 1));
    } else {
      return detail::pointwise("imag", detail::Zero{}, *this);
    }
  }

  /// Writes `values`, broadcast to this shape, in one kernel. If they alias this tensor, the result
  /// is that of reading them first. Throws ShapeError if they do not fit, and ValueError if this is
  /// a broadcast view.
  template <ExpressionOrScalar X>
  void assign(const X& values) const {
    detail::store("assign", values, *this);
  }

  /// A new, contiguous tensor with the same values.
  Tensor<value_type, Exec> copy(Order order = Order::c) const { return astype<value_type>(order); }

  /// A new, contiguous tensor with the values converted to `U`, as by `ts::astype`.
  template <Entry U>
  Tensor<U, Exec> astype(Order order = Order::c) const {
    const Tensor<U, Exec> result(detail::allocate<Exec>(shape(), sizeof(U), order));
    detail::store("copy", tenspace::astype<U>(*this), result);
    return result;
  }

  /// A copy of rank 1.
  Tensor<value_type, Exec> flatten(Order order = Order::c) const {
    return copy(order).reshape(size(), order);
  }

  /// A copy on the backend `Target`.
  template <class Target>
  Tensor<value_type, Target> to() const {
    if constexpr (std::same_as<typename Target::memory_space, typename Exec::memory_space>) {
      return Tensor<T, Target>(raw()).copy();
    } else {
      const detail::RawTensor result = detail::allocate<Target>(shape(), sizeof(T));
      if constexpr (detail::is_host<Target>) {
        detail::copy_to_host<Exec>("to", contiguous(), result.data);
      } else {
        detail::copy_from_host<Target>("to", Tensor<const T, Exec>(contiguous()).data(), result);
      }
      return Tensor<value_type, Target>(result);
    }
  }

  /// Copies the values to the host in row-major order, and blocks until they are there. Complex
  /// ones can be had as `to_vector<std::complex<double>>()`.
  template <class Number = value_type>
    requires std::same_as<detail::entry_for_t<Number>, value_type>
  std::vector<Number> to_vector() const {
    if constexpr (std::same_as<value_type, bool>) {  // whose vector packs bits
      const auto bytes = Tensor<const std::uint8_t, Exec>(raw()).to_vector();
      return detail::allocating("to_vector",
                                [&] { return std::vector<bool>(bytes.begin(), bytes.end()); });
    } else {
      auto values = detail::allocating("to_vector", [&] { return std::vector<Number>(size()); });
      detail::copy_to_host<Exec>("to_vector", contiguous(), values.data());
      return values;
    }
  }

  /// The value of a tensor with one entry. Blocks until it is on the host. Throws ShapeError for
  /// any other size.
  value_type item() const {
    detail::require_one_entry(shape());
    value_type value{};
    detail::copy_to_host<Exec>("item", raw(), &value);
    return value;
  }

  /// The address of the entry at index 0 in the memory of `Exec`, valid while a handle on it lives.
  /// Work that uses it belongs on the current queue.
  T* data() const {
    detail::require_running();
    detail::acquire<Exec>(raw(), std::is_const_v<T> ? detail::Access::read : detail::Access::write);
    return raw().template entries<T>();
  }

  /// The entries as an unmanaged Kokkos View, valid as long as `data()` is; `ts::shared_view` also
  /// keeps them alive. Throws unless `Rank` is the rank and no stride is negative.
  template <int Rank>
  auto view() const& {
    using View = Kokkos::View<typename detail::PointerOfRank<T, Rank>::type, Kokkos::LayoutStride,
                              Kokkos::Device<Exec, typename Exec::memory_space>,
                              Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
    return View(data(), detail::view_layout(raw(), Rank));
  }

  /// Does not compile, since the View could outlive the entries.
  template <int Rank>
  auto view() const&& {
    static_assert(Rank < 0,
                  "tenspace: the View of a temporary would dangle; name the tensor first, or use "
                  "ts::shared_view");
  }

 private:
  struct write_item_to_read_a_number;  // NOLINT(readability-identifier-naming): all that nvcc shows

  /// Words a misuse. It is private, so that no trait takes an array for a number. Overloads still
  /// see it, so it leaves out the integers that shapes and subscripts take.
  template <std::floating_point Number, class Remedy = write_item_to_read_a_number>
  operator Number() && {  // NOLINT(google-explicit-constructor)
    static_assert(detail::never<Number>,
                  "tenspace: a(i, j) is a tensor of rank 0, not a number; write a(i, j).item()");
    return {};
  }

  using Part = Tensor<std::conditional_t<std::is_const_v<T>, const real_t<T>, real_t<T>>, Exec>;

  friend const detail::RawTensor& raw_of(const Tensor& tensor) { return tensor.raw(); }
  friend const detail::Stored<value_type, Exec>& to_node(const Tensor& x) { return x.node_; }

  detail::RawTensor contiguous() const { return is_contiguous() ? raw() : raw_of(copy()); }

  const detail::RawTensor& raw() const { return node_.array; }

  detail::Stored<value_type, Exec> node_;
};

/// Leads `Tensor c = a + b` to its message.
template <detail::Source Lazy>
Tensor(const Lazy&) -> Tensor<typename Lazy::value_type>;

/// Whether two tensors have an entry in common.
template <class A, class B, class Exec>
bool shares_memory(const Tensor<A, Exec>& a, const Tensor<B, Exec>& b) {
  return detail::shares_memory(raw_of(a), raw_of(b));
}

}  // namespace tenspace
