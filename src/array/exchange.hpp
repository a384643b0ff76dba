#pragma once

// Non-blocking point-to-point exchange of arrays between ranks, as in a halo exchange.

#include <tenspace/array/transfer/copy.hpp>

#include "core/ranks.hpp"

namespace tenspace::detail {

/// A batch of messages, which are arrays of `Exec` with any strides. Work that is queued between
/// `start` and `finish` overlaps the communication. Explicitly instantiated.
template <class Exec>
class Exchange {
 public:
  /// `ranks` outlives it. With `is_staged`, messages pass through pinned memory, as they must on a
  /// GPU without GPU-aware MPI.
  Exchange(const char* call, const Ranks& ranks, bool is_staged);
  Exchange(const char* call, const Ranks& ranks);

  void send(int peer, const RawTensor& values);
  void receive(int peer, const RawTensor& values);
  void start();
  void finish();

  void run() {
    start();
    finish();
  }

 private:
  struct Parcel {
    RawTensor values;
    RawTensor packed;  // `values`, or a contiguous buffer if they are strided
    RawTensor posted;  // `packed`, or a pinned buffer if messages are staged
    Access access;
  };

  const Parcel& add(int peer, const RawTensor& values, Access access);

  const char* call_;
  const Ranks* ranks_;
  bool is_staged_;
  std::vector<Parcel> parcels_;
  std::vector<Message> messages_;
  std::optional<Event<Exec>> ready_;
  std::unique_ptr<PendingRequests> requests_;
};

}  // namespace tenspace::detail
