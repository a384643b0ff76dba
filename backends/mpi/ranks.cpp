#include "ranks.hpp"

#include <cstdlib>

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

/// MPI passes no context to an operation.
thread_local const std::function<void(const std::byte*, std::byte*)>* current_join = nullptr;

// NOLINTNEXTLINE(readability-non-const-parameter): MPI's signature
void apply_current_join(void* earlier, void* later, int* count, MPI_Datatype* /*type*/) {
  if (*count > 0) (*current_join)(static_cast<std::byte*>(earlier), static_cast<std::byte*>(later));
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
#if defined(MPIX_CUDA_AWARE_SUPPORT) || defined(MPIX_GPU_SUPPORT_CUDA)  // Open MPI, MPICH
  return MPIX_Query_cuda_support() != 0;
#else
  return false;
#endif
}

template <class Real>
void add_up_in_pieces(std::span<Real> numbers, MPI_Datatype type, MPI_Comm comm) {
  for_each_mpi_piece<Real>(numbers.size(), [&](std::size_t start, int count) {
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, numbers.data() + start, count, type, MPI_SUM, comm));
  });
}

}  // namespace

class MpiRanks::Requests final : public Deliveries {
 public:
  explicit Requests(const MpiRanks& ranks) : ranks_(&ranks) {}
  Requests(const Requests&) = delete;
  Requests& operator=(const Requests&) = delete;

  // A send cannot be cancelled, so it is left to itself.
  ~Requests() override {
    for (std::size_t k = 0; k < requests_.size(); ++k) {
      if (requests_[k] == MPI_REQUEST_NULL) continue;
      if (messages_[k].access == Access::read) {
        MPI_Request_free(&requests_[k]);
        ranks_->abandoned_.push_back(messages_[k].buffer);
      } else {
        MPI_Cancel(&requests_[k]);
        MPI_Wait(&requests_[k], MPI_STATUS_IGNORE);
      }
    }
  }

  void add(const Message& message) {
    for_each_mpi_piece<std::byte>(message.bytes.size(), [&](std::size_t start, int count) {
      std::byte* const bytes = message.bytes.data() + start;
      const int tag = ranks_->message_tag();
      messages_.push_back(message);
      MPI_Request* const request = &requests_.emplace_back(MPI_REQUEST_NULL);
      check_mpi(
          message.access == Access::read
              ? MPI_Isend(bytes, count, MPI_BYTE, message.peer, tag, ranks_->comm(), request)
              : MPI_Irecv(bytes, count, MPI_BYTE, message.peer, tag, ranks_->comm(), request));
    });
  }

  bool wait() override {
    for (int is_alarmed = 0; is_alarmed == 0;) {
      int is_done = 0;
      check_mpi(MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &is_done,
                            MPI_STATUSES_IGNORE));
      if (is_done != 0) return true;
      check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, ranks_->alarm_tag(), ranks_->comm_, &is_alarmed,
                           MPI_STATUS_IGNORE));
    }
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
  check_mpi(MPI_Op_create(apply_current_join, /*commute=*/0, &join_));
  int* bound = nullptr;
  int has_bound = 0;
  check_mpi(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&bound), &has_bound));
  largest_tag_ = *bound;
}

MpiRanks::~MpiRanks() {
  if (has_mpi_stopped()) return;
  for (auto& [size, type] : types_by_size_) MPI_Type_free(&type);
  MPI_Op_free(&join_);
  MPI_Comm_free(&comm_);
}

MPI_Comm MpiRanks::comm() const {
  if (has_mpi_stopped()) throw Error("a partitioned space was used after MPI_Finalize");
  return comm_;
}

int MpiRanks::message_tag() const { return 2 * (failures() % (largest_tag_ / 2)); }

std::unique_ptr<Deliveries> MpiRanks::post(std::span<const Message> messages) const {
  auto requests = std::make_unique<Requests>(*this);
  for (const Message& message : messages) requests->add(message);
  return requests;
}

void MpiRanks::add_up(std::span<float> numbers) const {
  add_up_in_pieces(numbers, MPI_FLOAT, comm());
}

void MpiRanks::add_up(std::span<double> numbers) const {
  add_up_in_pieces(numbers, MPI_DOUBLE, comm());
}

void MpiRanks::all_reduce(std::span<std::byte> value, const JoinBytes& join) const {
  MPI_Comm all = comm();
  const auto [entry, is_new] = types_by_size_.try_emplace(value.size(), MPI_DATATYPE_NULL);
  MPI_Datatype& type = entry->second;  // one item, which MPI cannot cut up
  if (is_new) {
    check_mpi(MPI_Type_contiguous(static_cast<int>(value.size()), MPI_BYTE, &type));
    check_mpi(MPI_Type_commit(&type));
  }
  current_join = &join;
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, value.data(), 1, type, join_, all));
  abandoned_.clear();  // every rank has been here, so has ended its receives
}

void MpiRanks::broadcast(int root, std::string& text) const {
  int length = static_cast<int>(text.size());
  check_mpi(MPI_Bcast(&length, 1, MPI_INT, root, comm()));
  text.resize(length);
  check_mpi(MPI_Bcast(text.data(), length, MPI_CHAR, root, comm()));
}

void MpiRanks::raise_alarm() const {
  std::vector<MPI_Request> alarms(size());
  for (int peer = 0; peer < size(); ++peer) {
    check_mpi(MPI_Isend(nullptr, 0, MPI_BYTE, peer, alarm_tag(), comm(), &alarms[peer]));
    check_mpi(MPI_Request_free(&alarms[peer]));
  }
}

}  // namespace tenspace::detail
