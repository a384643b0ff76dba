// DLPack and Kokkos Views, in and out.

#include "io/dlpack_abi.hpp"
#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Exchange, Doubles);

TYPED_TEST(Exchange, DlpackDescribesAViewAndKeepsItAlive) {
  USING_TYPES;
  const std::size_t before = ts::memory_usage<Exec>().current_bytes;
  DLManagedTensor* managed = ts::to_dlpack(ts::flip(this->counting({2, 3}).transpose(), 0));
  const DLTensor& given = managed->dl_tensor;
  EXPECT_EQ(given.device.device_type, ts::detail::is_host<Exec> ? kDLCPU : kDLCUDA);
  EXPECT_EQ(std::tuple(+given.dtype.code, +given.dtype.bits, +given.dtype.lanes),
            std::tuple(+kDLFloat, 64, 1));
  EXPECT_EQ(std::vector(given.shape, given.shape + given.ndim), (std::vector<Index>{3, 2}));
  EXPECT_EQ(std::vector(given.strides, given.strides + given.ndim), (std::vector<Index>{-1, 3}));
  {
    const auto other = ts::zeros<T, Exec>(6);  // would get the block, were it free
    EXPECT_ERROR((ts::from_dlpack<float, Exec>(managed)), ValueError, "expected float", "64 bits");
    const auto back = ts::from_dlpack<T, Exec>(managed);
    EXPECT_EQ(back.data(), given.data);
    EXPECT_TRUE(equals(back, {2, 5, 1, 4, 0, 3}));
  }
  EXPECT_EQ(ts::memory_usage<Exec>().current_bytes, before);
}

TEST(Dlpack, TakesAForeignArrayOverOnlyIfItCan) {
  std::array<std::int16_t, 5> entries{9, 1, 2, 3, 4};
  std::array<Index, 2> extents{2, 2};
  int deleted = 0;
  DLManagedTensor managed{
      {entries.data(), {kDLCUDA, 0}, 2, {kDLInt, 16, 1}, extents.data(), nullptr, 1},
      &deleted,
      [](DLManagedTensor* self) { ++*static_cast<int*>(self->manager_ctx); }};
  const auto take = [&] { return ts::from_dlpack<std::int16_t, Host>(&managed); };
  EXPECT_ERROR(take(), DeviceError, "device 0");
  managed.dl_tensor.device.device_type = kDLCPU;
  EXPECT_ERROR(take(), ValueError, "not aligned");
  managed.dl_tensor.byte_offset = 2;
  std::array<Index, 2> windows{1, 1};
  managed.dl_tensor.strides = windows.data();
  EXPECT_ERROR(take(), ValueError, "overlap", "const");
  managed.dl_tensor.strides = nullptr;
  {
    const auto column = take()(whole, 1);
    column.assign(0);
    EXPECT_EQ(deleted, 0);
  }
  EXPECT_EQ(deleted, 1);
  EXPECT_EQ(entries, (std::array<std::int16_t, 5>{9, 1, 0, 3, 0}));
}

TYPED_TEST(Exchange, VersionedDlpackMarksWhatIsReadOnly) {
  USING_TYPES;
  const auto x = this->counting(3);
  const ts::Queue<Exec> receiver;
  DLManagedTensorVersioned* managed = ts::to_dlpack_versioned(x, receiver);
  EXPECT_EQ(std::tuple(managed->version.major, managed->flags), std::tuple(1U, 0U));
  managed->version.major = 2;
  EXPECT_ERROR((ts::from_dlpack<T, Exec>(managed)), ValueError, "version 2");
  managed->version.major = 1;
  {
    const ts::QueueScope scope(receiver);
    ts::from_dlpack<T, Exec>(managed)(1).assign(7);
  }
  EXPECT_TRUE(equals(x, {0, 7, 2}));

  for (auto* const read_only : {ts::to_dlpack_versioned(ts::Tensor<const T, Exec>(x)),
                                ts::to_dlpack_versioned(ts::broadcast_to(x, {2, 3}))}) {
    EXPECT_EQ(read_only->flags, 1U);
    EXPECT_ERROR((ts::from_dlpack<T, Exec>(read_only)), ValueError, "read-only");
    EXPECT_EQ((ts::from_dlpack<const T, Exec>(read_only).data()), x.data());
  }
  EXPECT_ERROR(ts::to_dlpack_versioned(ts::flip(x)), ValueError, "reversed");
}

template <class View>
struct DoubleEntries {
  View view;

  KOKKOS_FUNCTION void operator()(int k) const { view(k) *= 2; }
};

TYPED_TEST(Exchange, ASharedViewOutlivesItsTensor) {
  USING_TYPES;
  const std::size_t before = ts::memory_usage<Exec>().current_bytes;
  {
    auto view = ts::shared_view<1>(this->counting(3));
    view = ts::shared_view<1>(this->counting(6)(slice(1, {}, 2)));
    const auto others = std::array{ts::zeros<T, Exec>(6), ts::zeros<T, Exec>(6)};
    Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(0, 3), DoubleEntries<decltype(view)>{view});
    const auto wrapped = ts::wrap(view);
    view = ts::shared_view<1>(others[0]);
    const auto another = ts::zeros<T, Exec>(6);
    EXPECT_TRUE(equals(wrapped, {2, 6, 10}));
  }
  EXPECT_EQ(ts::memory_usage<Exec>().current_bytes, before);
}

}  // namespace
}  // namespace tests
