#include <tenspace/distributed/partitioned.hpp>

#include "core/message.hpp"
#include "core/partition.hpp"

namespace tenspace::detail {

void run_together(const char* call, const Communicator& communicator,
                  const std::function<void()>& work) {
  ranks_of(communicator)->together(call, work);
}

PartitionHandle cut_into_slabs(const Communicator& communicator, const std::string& space,
                               Index extent, const PartitionOptions& options) {
  const Ranks& ranks = *ranks_of(communicator);
  const char* const call = "partitioned";
  std::vector<std::string> counts;
  for (const Index rows : options.rows) counts.push_back(message(rows));
  const std::string given = message("the rows (", joined(counts), ')');
  ranks.require_same(call, options.rows.empty() ? space : message(space, " with ", given));

  const Index size = ranks.size();
  auto starts = options.rows.empty() ? even_starts(extent, size) : std::vector<Index>{0};
  for (const Index rows : options.rows) {
    require_within(call, "a number of rows", static_cast<double>(rows), 0,
                   static_cast<double>(extent));
    starts.push_back(starts.back() + rows);
  }
  if (std::ssize(starts) != size + 1 || starts.back() != extent) {
    throw ShapeError(message(call, ": ", given, " do not share ", extent, " rows among ", size,
                             " ranks; give one count for each rank, with that sum"));
  }
  return Partition::of_slabs(ranks_of(communicator), std::move(starts), 0);
}

}  // namespace tenspace::detail
