#pragma once

// Zero-copy conversion to and from Kokkos Views.

#include <atomic>
#include <cstdint>

#include <tenspace/array/tensor.hpp>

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
  if (reinterpret_cast<std::uintptr_t>(data) % sizeof(T) != 0) {
    throw ValueError(
        "wrap: the View's entries are not aligned to their own size; copy them into a tensor "
        "instead");
  }
  auto buffer =
      std::make_shared<detail::Buffer>(std::make_shared<View>(view), data, view.span() * sizeof(T));
  const detail::RawTensor array{std::move(buffer), data, sizeof(T), Shape(extents), strides};
  if constexpr (!detail::is_host<Exec>) detail::acquire<Exec>(array, detail::Access::write);
  return Tensor<T, Exec>(array);
}

template <class View>
auto wrap(const SharedView<View>& view) {
  using Result = decltype(wrap(std::declval<View>()));
  detail::RawTensor array = raw_of(wrap(static_cast<const View&>(view)));
  array.buffer = buffer_of(view);
  return Result(array);
}

}  // namespace tenspace
