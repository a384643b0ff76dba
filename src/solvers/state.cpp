#include <tenspace/solvers/state.hpp>

#include "core/message.hpp"
#include "core/partition.hpp"
#include "solvers/checkpoint.hpp"

namespace tenspace {

SolverState::SolverState() = default;
SolverState::~SolverState() = default;
SolverState::SolverState(SolverState&& other) noexcept = default;
SolverState& SolverState::operator=(SolverState&& other) noexcept = default;

void SolverState::reset() { saved_.reset(); }

Index SolverState::iterations() const { return saved_ ? saved_->iterations : 0; }

void SolverState::save(const std::filesystem::path& path) const {
  if (!saved_ || saved_->solver.empty())
    detail::refuse("saving a checkpoint", "no solver has filled the state; pass it as `.state`");
  if (!saved_->file) return detail::write_checkpoint(path, *saved_);
  const detail::Partition* const partition = saved_->arrays[0].space->partition.get();
  detail::together("saving a checkpoint", partition, [&] {
    if (partition == nullptr || partition->ranks->rank() == 0) saved_->file->copy_to(path);
  });
}

void SolverState::load_erased(const std::filesystem::path& path, const detail::ErasedElement& x) {
  const char* const call = "loading a checkpoint";
  const detail::Partition* const partition = x.space->partition.get();
  auto loaded = std::make_unique<detail::Snapshot>();
  detail::together(call, partition, [&] {
    detail::require_writable(call, x.values);
    loaded->file = std::make_shared<detail::CheckpointFile>(path, *loaded);
    if (partition == nullptr || partition->ranks->rank() == 0) loaded->file->verify_checksum();
    loaded->array(call, 0, x.space);
  });
  x.assign(loaded->arrays[0]);
  saved_ = std::move(loaded);
}

detail::ErasedElement SolverState::erased_dual(const detail::ErasedSpace::Handle& range,
                                               Index term) const {
  const Index count = saved_ ? saved_->dual_count : 0;
  if (term < 0 || term >= count) {
    throw ValueError(detail::message("dual: there is no term ", term, " in a state with ", count,
                                     " dual variables"));
  }
  return saved_->array("dual", 1 + term, range).copy();
}

void SolverState::start_from_erased(const std::vector<detail::ErasedElement>& duals) {
  auto given = std::make_unique<detail::Snapshot>();
  given->dual_count = std::ssize(duals);
  given->arrays.emplace_back();
  for (const detail::ErasedElement& dual : duals) given->arrays.push_back(dual.copy());
  saved_ = std::move(given);
}

}  // namespace tenspace
