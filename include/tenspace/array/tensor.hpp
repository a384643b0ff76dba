#pragma once

#include <vector>

#include <tenspace/array/assign.hpp>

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

}  // namespace detail

/// A shared handle on a strided array in the memory of `Exec`, of rank 0 to 8. Copies and views
/// share their entries, and a const handle can still write them; `Tensor<const T>` cannot.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
class Tensor {
  static_assert(Floating<T>, "tenspace: entries must be float, double, or ts::complex of either");

 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;
  using execution_space = Exec;

  /// An empty tensor of shape (0,).
  Tensor() : raw_{{}, {}, sizeof(T), Shape{0}, {1}} {}

  explicit Tensor(detail::RawTensor raw) : raw_(std::move(raw)) {}

  template <class Writable>
    requires(std::is_const_v<T> && std::same_as<Writable, value_type>)
  Tensor(const Tensor<Writable, Exec>& other)  // NOLINT(google-explicit-constructor)
      : raw_(raw_of(other)) {}

  // There are no moves, which would leave a handle with a shape and no entries.
  Tensor(const Tensor&) = default;
  ~Tensor() = default;

  /// Rebinds the handle. To write entries, use `assign`.
  Tensor& operator=(const Tensor&) & = default;

  template <class X>
    requires(!std::convertible_to<X, Tensor>)
  Tensor& operator=(const X& /*values*/) {
    static_assert(detail::never<X>,
                  "tenspace: '=' only rebinds a handle; write a.assign(values) to set its "
                  "entries, or a = ts::eval(values) for a new tensor");
    return *this;
  }

  const Shape& shape() const { return raw_.shape; }
  int rank() const { return raw_.shape.rank(); }
  Index size() const { return raw_.shape.size(); }

  /// Whether the entries lie in row-major order with no gaps.
  bool is_contiguous() const { return raw_.is_contiguous(); }

  /// A view. An integer removes its axis, a slice keeps it, and axes left over stay whole.
  template <detail::SubscriptLike... Subscripts>
  Tensor operator()(const Subscripts&... subscripts) const {
    return Tensor(raw_.selected(detail::resolve(raw_.shape, subscripts...)));
  }

  /// A view with the axes reversed.
  Tensor transpose() const { return Tensor(raw_.transposed()); }

  /// A view of a contiguous tensor's entries under another shape of the same size.
  Tensor reshape(const Shape& shape) const { return Tensor(raw_.reshaped(shape)); }

  /// Writes `values`, broadcast to this shape, in one kernel. If they overlap this tensor, the
  /// result is that of reading them first.
  template <ExpressionOrScalar X>
  void assign(const X& values) const {
    detail::store("assign", values, *this);
  }

  /// A new, contiguous tensor with the same values.
  Tensor<value_type, Exec> copy() const {
    const Tensor<value_type, Exec> result(detail::allocate<Exec>(shape(), sizeof(T)));
    detail::store("copy", *this, result);
    return result;
  }

  /// A copy on the backend `Target`.
  template <class Target>
  Tensor<value_type, Target> to() const {
    if constexpr (std::same_as<typename Target::memory_space, typename Exec::memory_space>) {
      return Tensor<T, Target>(raw_).copy();
    } else {
      const detail::RawTensor result = detail::allocate<Target>(shape(), sizeof(T));
      if constexpr (detail::is_host<Target>) {
        detail::download<Exec>(contiguous(), result.data);
      } else {
        detail::upload<Target>(contiguous().data, result);
      }
      return Tensor<value_type, Target>(result);
    }
  }

  /// The values in row-major order. Waits for them.
  std::vector<value_type> to_vector() const {
    std::vector<value_type> values(size());
    detail::download<Exec>(contiguous(), values.data());
    return values;
  }

  /// The value of a tensor with one entry. Waits for it.
  value_type item() const {
    detail::require_one_entry(shape());
    value_type value{};
    detail::download<Exec>(raw_, &value);
    return value;
  }

  /// The entries as an unmanaged Kokkos View, valid while a handle on them lives. Kernels that use
  /// it belong on the current queue. Throws unless `Rank` is the rank and no stride is negative.
  template <int Rank>
  auto view() const {
    using View = Kokkos::View<typename detail::PointerOfRank<T, Rank>::type, Kokkos::LayoutStride,
                              Kokkos::Device<Exec, typename Exec::memory_space>,
                              Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
    const Kokkos::LayoutStride layout = detail::view_layout(raw_, Rank);
    detail::acquire(detail::current_queue_state<Exec>(), raw_.buffer.get(),
                    std::is_const_v<T> ? detail::Access::read : detail::Access::write);
    return View(reinterpret_cast<T*>(raw_.data), layout);
  }

 private:
  friend const detail::RawTensor& raw_of(const Tensor& tensor) { return tensor.raw_; }
  friend detail::Stored<value_type, Exec> to_node(const Tensor& tensor) { return {tensor.raw_}; }

  detail::RawTensor contiguous() const { return is_contiguous() ? raw_ : raw_of(copy()); }

  detail::RawTensor raw_;
};

/// A tensor on the entries of a Kokkos View, which it keeps alive if the View is managed.
template <class Data, class... Properties>
auto wrap(const Kokkos::View<Data, Properties...>& view) {
  using View = Kokkos::View<Data, Properties...>;
  using T = typename View::value_type;
  using Exec = typename View::execution_space;
  static_assert(std::same_as<typename View::memory_space, typename Exec::memory_space>,
                "tenspace: wrap needs a View in its execution space's own memory");
  std::array<Index, detail::view_rank<View>> extents{};
  detail::Strides strides{};
  for (int axis = 0; axis < detail::view_rank<View>; ++axis) {
    extents[axis] = static_cast<Index>(view.extent(axis));
    strides[axis] = static_cast<Index>(view.stride(axis));
  }
  auto* data = reinterpret_cast<std::byte*>(const_cast<std::remove_const_t<T>*>(view.data()));
  auto buffer =
      std::make_shared<detail::Buffer>(std::make_shared<View>(view), data, view.span() * sizeof(T));
  return Tensor<T, Exec>({std::move(buffer), data, sizeof(T), Shape(extents), strides});
}

/// Whether two tensors have an entry in common.
template <class A, class B, class Exec>
bool shares_memory(const Tensor<A, Exec>& a, const Tensor<B, Exec>& b) {
  return detail::shares_memory(raw_of(a), raw_of(b));
}

}  // namespace tenspace
