#pragma once

// Zero-copy conversion to and from Kokkos Views, and from plain memory.

#include <atomic>
#include <cstdint>

#include <Kokkos_DynRankView.hpp>

#include <tenspace/array/factories.hpp>

namespace tenspace {
namespace detail {

/// A reference-counted handle on a buffer that a kernel can capture. As with Kokkos's own Views,
/// only copies on the host are counted.
class BufferRef {
 public:
  explicit BufferRef(std::shared_ptr<Buffer> buffer) : record_(new Record{std::move(buffer)}) {}

  KOKKOS_FUNCTION BufferRef(const BufferRef& other) : record_(other.record_) {
    TENSPACE_ON_HOST(++record_->shares;)
  }

  KOKKOS_FUNCTION BufferRef& operator=(BufferRef other) {
    Record* const own = record_;
    record_ = other.record_;
    other.record_ = own;
    return *this;
  }

  KOKKOS_FUNCTION ~BufferRef() { TENSPACE_ON_HOST(if (--record_->shares == 0) delete record_;) }

  const std::shared_ptr<Buffer>& buffer() const { return record_->buffer; }

 private:
  struct Record {
    std::shared_ptr<Buffer> buffer;
    std::atomic<int> shares{1};
  };

  Record* record_;
};

/// `array`, in memory that `owner` keeps alive. Throws ValueError unless its entries are there and
/// aligned. Explicitly instantiated.
template <class Exec>
RawTensor wrapped(RawTensor array, std::shared_ptr<void> owner);

template <class Exec, class Given>
auto wrap_entries(Given* data, const Shape& shape, const Strides& strides,
                  std::shared_ptr<void> owner = nullptr) {
  using T = entry_for_t<std::remove_const_t<Given>>;
  auto* const bytes = reinterpret_cast<std::byte*>(const_cast<std::remove_const_t<Given>*>(data));
  return Tensor<std::conditional_t<std::is_const_v<Given>, const T, T>, Exec>(
      wrapped<Exec>({nullptr, bytes, sizeof(T), shape, strides}, std::move(owner)));
}

template <class Exec, class Given>
auto wrap_dense(Given* data, const Shape& shape) {
  return wrap_entries<Exec>(data, shape, row_major_strides(shape));
}

template <class View>
auto wrap_view(const View& view, int rank) {
  using Exec = typename View::execution_space;
  static_assert(std::same_as<typename View::memory_space, typename Exec::memory_space>,
                "tenspace: wrap needs a View in its execution space's own memory");
  std::array<Index, max_rank> extents{};
  Strides strides{};
  for (int axis = 0; axis < rank; ++axis) {
    extents[axis] = static_cast<Index>(view.extent(axis));
    strides[axis] = static_cast<Index>(stride_of(view, axis));
  }
  return wrap_entries<Exec>(view.data(), Shape(std::span<const Index>(extents).first(rank)),
                            strides, std::make_shared<View>(view));
}

}  // namespace detail

/// A Kokkos View that keeps a tensor's entries alive. Its subviews, and copies to its base, do not.
template <class View>
class SharedView : public View {
 public:
  SharedView(const View& view, const detail::BufferRef& share) : View(view), share_(share) {}

 private:
  friend const std::shared_ptr<detail::Buffer>& buffer_of(const SharedView& view) {
    return view.share_.buffer();
  }

  detail::BufferRef share_;
};

/// A Kokkos View of `tensor` that, unlike `tensor.view<Rank>()`, keeps the entries alive.
template <int Rank, class T, class Exec>
auto shared_view(const Tensor<T, Exec>& tensor) {
  return SharedView(tensor.template view<Rank>(), detail::BufferRef(raw_of(tensor).buffer));
}

/// A tensor on the entries of a Kokkos View, which it keeps alive if the View is managed. Other
/// queues wait for the work that the current one holds now.
template <class Data, class... Properties>
auto wrap(const Kokkos::View<Data, Properties...>& view) {
  return detail::wrap_view(view, detail::view_rank<Kokkos::View<Data, Properties...>>);
}

template <class Data, class... Properties>
auto wrap(const Kokkos::DynRankView<Data, Properties...>& view) {
  return detail::wrap_view(view, static_cast<int>(view.rank()));
}

/// A tensor on contiguous entries at `data`, in the memory of `Exec`, which by default is the
/// host's. The caller keeps them alive.
template <class Exec = Kokkos::DefaultHostExecutionSpace, Scalar T>
auto wrap(T* data, const Shape& shape, Order order = Order::c) {
  if (order == Order::fortran)
    return detail::wrap_dense<Exec>(data, detail::reversed(shape)).transpose();
  return detail::wrap_dense<Exec>(data, shape);
}

/// A tensor on the entries of a span, as a vector or in `shape`. Throws ShapeError unless they fill
/// that.
template <class Exec = Kokkos::DefaultHostExecutionSpace, Scalar T, std::size_t Extent>
auto wrap(std::span<T, Extent> entries, const Shape& shape, Order order = Order::c) {
  detail::require_value_count(shape, entries.size());
  return wrap<Exec>(entries.data(), shape, order);
}

template <class Exec = Kokkos::DefaultHostExecutionSpace, Scalar T, std::size_t Extent>
auto wrap(std::span<T, Extent> entries) {
  return wrap<Exec>(entries.data(), entries.size());
}

template <class View>
auto wrap(const SharedView<View>& view) {
  using Result = decltype(wrap(std::declval<View>()));
  detail::RawTensor array = raw_of(wrap(static_cast<const View&>(view)));
  array.buffer = buffer_of(view);
  return Result(array);
}

}  // namespace tenspace
