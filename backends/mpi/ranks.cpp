#include "ranks.hpp"

#include <cstdlib>
#include <mutex>
#include <set>

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include "core/immortal.hpp"
#include "core/message.hpp"

namespace tenspace::detail {
namespace {

/// Finds the join of a user-defined MPI_Op by its datatype: MPI passes no other context, and may
/// call it on a thread of its own.
class JoinsByType {
 public:
  using Join = std::function<void(const std::byte*, std::byte*)>;

  void set(MPI_Datatype type, const Join& join) {
    const std::scoped_lock lock(mutex_);
    joins_[type] = &join;
  }

  const Join& of(MPI_Datatype type) {
    const std::scoped_lock lock(mutex_);
    return *joins_.at(type);
  }

 private:
  std::mutex mutex_;
  std::map<MPI_Datatype, const Join*> joins_;
};

// NOLINTNEXTLINE(readability-non-const-parameter): MPI's signature
void apply_join(void* earlier, void* later, int* count, MPI_Datatype* type) {
  if (*count == 0) return;
  immortal<JoinsByType>().of (*type)(static_cast<std::byte*>(earlier),
                                     static_cast<std::byte*>(later));
}

int ask_mpi(int (*question)(MPI_Comm, int*), MPI_Comm comm) {
  int answer = 0;
  check_mpi(question(comm, &answer));
  return answer;
}

bool is_mpi_cuda_aware() {
  const char* const variable = "TENSPACE_CUDA_AWARE_MPI";
  if (const char* const setting = std::getenv(variable)) {
    const std::string_view choice = setting;
    if (choice != "0" && choice != "1")
      throw ValueError(message(variable, " must be 0 or 1, got '", choice, '\''));
    return choice == "1";
  }
#if defined(KOKKOS_ENABLE_IMPL_CUDA_MALLOC_ASYNC)  // memory that CUDA's IPC cannot share
  return false;
#elif defined(MPIX_CUDA_AWARE_SUPPORT) || defined(MPIX_GPU_SUPPORT_CUDA)  // Open MPI, MPICH
  return MPIX_Query_cuda_support() != 0;
#else
  return false;
#endif
}

template <class Real>
void all_reduce_sum(std::span<Real> numbers, MPI_Datatype type, MPI_Comm comm) {
  for_each_mpi_piece<Real>(numbers.size(), [&](std::size_t start, int count) {
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, numbers.data() + start, count, type, MPI_SUM, comm));
  });
}

}  // namespace

class MpiRanks::Requests final : public PendingRequests {
 public:
  explicit Requests(const MpiRanks& ranks) : ranks_(&ranks) {}
  Requests(const Requests&) = delete;
  Requests& operator=(const Requests&) = delete;

  // A send cannot be cancelled, so its request is freed and its buffer kept alive.
  ~Requests() override {
    for (std::size_t k = 0; k < requests_.size(); ++k) {
      if (requests_[k] == MPI_REQUEST_NULL) continue;
      if (messages_[k].access == Access::read) {
        MPI_Request_free(&requests_[k]);
        ranks_->abandoned_.push_back(messages_[k].buffer);
      } else {
        MPI_Cancel(&requests_[k]);
        MPI_Status status{};
        MPI_Wait(&requests_[k], &status);
        int is_cancelled = 0;
        MPI_Test_cancelled(&status, &is_cancelled);
        if (is_cancelled != 0) ++ranks_->sent_less_received_;
      }
    }
  }

  void add(const Message& message, std::size_t start, int count) {
    std::byte* const bytes = message.bytes.data() + start;
    const int tag = message_tag(ranks_->is_odd_);
    const bool is_send = message.access == Access::read;
    messages_.push_back(message);
    MPI_Request* const request = &requests_.emplace_back(MPI_REQUEST_NULL);
    check_mpi(is_send
                  ? MPI_Isend(bytes, count, MPI_BYTE, message.peer, tag, ranks_->comm(), request)
                  : MPI_Irecv(bytes, count, MPI_BYTE, message.peer, tag, ranks_->comm(), request));
    ranks_->sent_less_received_ += is_send ? 1 : -1;
  }

  bool wait() override {
    do {
      int is_done = 0;
      check_mpi(MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &is_done,
                            MPI_STATUSES_IGNORE));
      if (is_done != 0) return true;
    } while (!ranks_->discard_one(abort_tag(ranks_->is_odd_)));
    return false;
  }

 private:
  const MpiRanks* ranks_;
  std::vector<Message> messages_;
  std::vector<MPI_Request> requests_;
};

MpiRanks::MpiRanks(MPI_Comm comm)
    : Ranks(ask_mpi(MPI_Comm_rank, comm), ask_mpi(MPI_Comm_size, comm)),
      takes_device_memory_(is_mpi_cuda_aware()) {
  check_mpi(MPI_Comm_dup(comm, &comm_));
  check_mpi(MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN));
  check_mpi(MPI_Op_create(apply_join, /*commute=*/0, &join_));
}

MpiRanks::~MpiRanks() {
  if (has_mpi_stopped()) return;
  for (auto& [size, type] : types_by_size_) MPI_Type_free(&type);
  MPI_Op_free(&join_);
  MPI_Comm_free(&comm_);
}

MPI_Comm MpiRanks::comm() const {
  if (has_mpi_stopped())
    throw Error("a partitioned space was used after MPI_Finalize; finalize MPI after its last use");
  return comm_;
}

// Zero-byte messages make every exchange bidirectional. So a rank that is waited for always
// receives a message, and can answer with an abort notice.
std::unique_ptr<PendingRequests> MpiRanks::post(std::span<const Message> messages) const {
  auto requests = std::make_unique<Requests>(*this);
  std::set<std::pair<int, Access>> ways;
  for (const Message& message : messages) {
    ways.emplace(message.peer, message.access);
    for_each_mpi_piece<std::byte>(message.bytes.size(), [&](std::size_t start, int count) {
      requests->add(message, start, count);
    });
  }
  for (const auto& [peer, access] : ways) {
    const Access opposite = access == Access::read ? Access::write : Access::read;
    if (!ways.contains({peer, opposite})) requests->add({{}, peer, opposite, nullptr}, 0, 0);
  }
  return requests;
}

void MpiRanks::add_up(std::span<float> numbers) const {
  all_reduce_sum(numbers, MPI_FLOAT, comm());
}

void MpiRanks::add_up(std::span<double> numbers) const {
  all_reduce_sum(numbers, MPI_DOUBLE, comm());
}

void MpiRanks::all_reduce(std::span<std::byte> value, const JoinBytes& join) const {
  MPI_Comm all = comm();
  const auto [entry, is_new] = types_by_size_.try_emplace(value.size(), MPI_DATATYPE_NULL);
  MPI_Datatype& type = entry->second;  // one item, which MPI cannot cut up
  if (is_new) {
    check_mpi(MPI_Type_contiguous(static_cast<int>(value.size()), MPI_BYTE, &type));
    check_mpi(MPI_Type_commit(&type));
  }
  immortal<JoinsByType>().set(type, join);
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(MPI_Iallreduce(MPI_IN_PLACE, value.data(), 1, type, join_, all, &request));
  for (int is_done = 0; is_done == 0;) {
    if (const auto waiting = discard_one(message_tag(is_odd_))) send_abort_notice(*waiting);
    check_mpi(MPI_Test(&request, &is_done, MPI_STATUS_IGNORE));
  }
  is_odd_ = !is_odd_;
}

void MpiRanks::broadcast(int root, std::string& text) const {
  int length = static_cast<int>(text.size());
  check_mpi(MPI_Bcast(&length, 1, MPI_INT, root, comm()));
  text.resize(length);
  check_mpi(MPI_Bcast(text.data(), length, MPI_CHAR, root, comm()));
}

std::optional<int> MpiRanks::discard_one(int tag) const {
  int is_there = 0;
  MPI_Message found = MPI_MESSAGE_NULL;
  MPI_Status status{};
  check_mpi(MPI_Improbe(MPI_ANY_SOURCE, tag, comm_, &is_there, &found, &status));
  if (is_there == 0) return std::nullopt;
  int count = 0;
  check_mpi(MPI_Get_count(&status, MPI_BYTE, &count));
  std::vector<std::byte> bytes(count);
  check_mpi(MPI_Mrecv(bytes.data(), count, MPI_BYTE, &found, MPI_STATUS_IGNORE));
  --sent_less_received_;
  return status.MPI_SOURCE;
}

void MpiRanks::send_abort_notice(int peer) const {
  std::array<MPI_Request, 1> request{};
  check_mpi(MPI_Isend(nullptr, 0, MPI_BYTE, peer, abort_tag(is_odd_), comm_, request.data()));
  check_mpi(MPI_Request_free(request.data()));
  ++sent_less_received_;
}

void MpiRanks::discard_messages() const {
  for (std::int64_t under_way = 1; under_way != 0;) {
    while (discard_one(message_tag(!is_odd_)) || discard_one(abort_tag(!is_odd_))) continue;
    check_mpi(MPI_Allreduce(&sent_less_received_, &under_way, 1, MPI_INT64_T, MPI_SUM, comm_));
  }
  abandoned_.clear();
}

}  // namespace tenspace::detail
