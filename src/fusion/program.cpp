#include "fusion/program.hpp"

#include <algorithm>

#include <tenspace/core/layout.hpp>

#include "core/partition.hpp"
#include "fusion/launch.hpp"
#include "fusion/simplify.hpp"

namespace tenspace::detail::fusion {
namespace {

RawTensor new_array(const Storage& storage) {
  return storage.engine->allocate(storage.shape,
                                  storage.planes * storage.engine->tuning.entry_bytes);
}

ErasedElement element_at(const Call::Operand& operand, std::span<const RawTensor> memory) {
  const ErasedSpace& space = *operand.space;
  const RawTensor& all = memory[operand.address.storage];
  const Index bytes = operand.address.offset * space.type.bytes / (space.is_complex() ? 2 : 1);
  return {
      operand.space,
      {all.buffer, all.data + bytes, space.type.bytes, space.held, row_major_strides(space.held)}};
}

}  // namespace

Dataflow Program::traced(const Definition& define) {
  Trace trace;
  define(trace);
  Dataflow flow = trace.finish();
  simplify(flow);
  return flow;
}

Program::Program(const char* call, const Definition& define) : call_(call) {
  Dataflow flow = traced(define);
  std::vector<Step> steps = schedule(flow);
  *this = Program(call, std::move(flow), std::move(steps));
}

std::optional<Program> Program::in_one_pass(const char* call, const Definition& define) {
  Dataflow flow = traced(define);
  auto steps = flow.calls.empty() ? schedule_in_one_pass(flow) : std::nullopt;
  return steps ? std::optional(Program(call, std::move(flow), std::move(*steps))) : std::nullopt;
}

Program::Program(const char* call, Dataflow flow, std::vector<Step> steps)
    : call_(call),
      storages_(std::move(flow.storages)),
      data_(std::move(flow.data)),
      steps_(std::move(steps)),
      accesses_(storages_.size()) {
  find_accesses();
  find_lenders();
}

void Program::find_accesses() {
  for (std::size_t step = 0; step < steps_.size(); ++step) {
    const auto add_access = [&](const Address& address, Index entries, std::optional<int> lead) {
      const Index begin = address.offset / storages_[address.storage].planes;
      accesses_[address.storage].push_back({step, begin, begin + entries, lead});
    };
    if (const auto* const call = std::get_if<Call>(&steps_[step])) {
      for (const auto& [space, address] : call->inputs) add_access(address, space->held.size(), {});
      add_access(call->output.address, call->output.space->held.size(), {});
      continue;
    }

    const auto& kernel = std::get<Kernel>(steps_[step]);
    const TileProgram& program = kernel.program;
    const Index entries = kernel.grid.held().size();
    for (int k = 0; k < program.port_count; ++k) {
      const TileProgram::Halo halo =
          k < program.load_count ? program.loads[k].halo : TileProgram::Halo{};
      const bool has_halo =
          std::max(std::ranges::max(halo.before.entries), std::ranges::max(halo.after.entries)) > 0;
      add_access(kernel.ports[k].address, entries,
                 has_halo ? std::nullopt : std::optional<int>(program.leads[k]));
    }
    if (program.has_total && kernel.grid.partition)
      ranks_of_total_ = kernel.grid.partition->ranks.get();
  }
}

bool Program::is_local() const { return kernel_count() == std::ssize(steps_); }

int Program::kernel_count() const {
  return static_cast<int>(std::ranges::count_if(
      steps_, [](const Step& step) { return std::holds_alternative<Kernel>(step); }));
}

double Program::estimated_time() const {
  double time = 0;
  for (const Step& step : steps_) {
    if (const auto* const kernel = std::get_if<Kernel>(&step)) time += kernel->time;
  }
  return time;
}

// Running in place is safe if no entry is written before its last read.
bool Program::may_overwrite(int output, int input) const {
  for (const StorageAccess& write : accesses_[output]) {
    for (const StorageAccess& read : accesses_[input]) {
      if (read.step < write.step || read.end <= write.begin || write.end <= read.begin) continue;
      const bool is_in_place = read.step == write.step && read.begin == write.begin && read.lead &&
                               write.lead && *read.lead >= *write.lead;
      if (!is_in_place) return false;
    }
  }
  return true;
}

void Program::find_lenders() {
  lenders_.assign(storages_.size(), -1);
  for (int own = 0; own < std::ssize(storages_); ++own) {
    const Storage& temporary = storages_[own];
    if (temporary.kind != Storage::Kind::temporary || accesses_[own].empty()) continue;
    for (int other = 0; other < std::ssize(storages_) && lenders_[own] < 0; ++other) {
      const Storage& output = storages_[other];
      if (output.kind == Storage::Kind::output && output.engine == temporary.engine &&
          output.shape == temporary.shape && output.planes == temporary.planes &&
          may_overwrite(other, own) && std::ranges::find(lenders_, other) == lenders_.end())
        lenders_[own] = other;
    }
  }
}

RawTensor Program::memory_for(int temporary, std::span<const RawTensor> memory) const {
  bool is_free = lenders_[temporary] >= 0;
  for (int other = 0; is_free && other < std::ssize(storages_); ++other) {
    is_free = storages_[other].kind != Storage::Kind::input || accesses_[other].empty() ||
              !shares_memory(memory[other], memory[lenders_[temporary]]);
  }
  return is_free ? memory[lenders_[temporary]] : new_array(storages_[temporary]);
}

bool Program::needs_own_memory(int storage, std::span<const RawTensor> memory) const {
  const RawTensor& output = memory[storage];
  if (!output.is_contiguous()) return true;
  for (int other = 0; other < std::ssize(storages_); ++other) {
    if (storages_[other].kind != Storage::Kind::input || !shares_memory(memory[other], output))
      continue;
    const bool is_same = memory[other].data == output.data &&
                         memory[other].entry_bytes == output.entry_bytes &&
                         memory[other].shape == output.shape;
    if (!is_same || !may_overwrite(storage, other)) return true;
  }
  return std::ranges::any_of(data_,
                             [&](const auto& data) { return shares_memory(data.second, output); });
}

double Program::run(std::span<const RawTensor> inputs, std::span<const RawTensor> outputs,
                    std::span<const double> variables) const {
  const auto each_storage = [&](Storage::Kind kind, const auto& f) {
    for (int k = 0; k < std::ssize(storages_); ++k) {
      if (storages_[k].kind == kind) f(k, storages_[k]);
    }
  };
  for (const RawTensor& output : outputs) require_writable(call_, output);
  for (const auto& [engine, data] : data_) engine->acquire(data, Access::read);

  std::vector<RawTensor> memory(storages_.size());
  each_storage(Storage::Kind::data,
               [&](int k, const Storage& storage) { memory[k] = storage.data; });
  each_storage(Storage::Kind::input, [&](int k, const Storage& storage) {
    memory[k] = inputs[storage.argument];
    if (accesses_[k].empty()) return;
    if (!memory[k].is_contiguous())
      storage.engine->copy(inputs[storage.argument], memory[k] = new_array(storage));
    storage.engine->acquire(memory[k], Access::read);
  });
  each_storage(Storage::Kind::output, [&](int k, const Storage& storage) {
    memory[k] = outputs[storage.argument];
    if (needs_own_memory(k, memory)) memory[k] = new_array(storage);
    storage.engine->acquire(memory[k], Access::write);
  });

  double of_slabs = 0;
  double of_wholes = 0;
  for (std::size_t step = 0; step < steps_.size(); ++step) {
    each_storage(Storage::Kind::temporary, [&](int k, const Storage& storage) {
      if (accesses_[k].empty()) return;
      if (accesses_[k].back().step + 1 == step) memory[k] = {};
      if (accesses_[k].front().step == step)
        storage.engine->acquire(memory[k] = memory_for(k, memory), Access::write);
    });
    if (const auto* const kernel = std::get_if<Kernel>(&steps_[step])) {
      (kernel->grid.partition ? of_slabs : of_wholes) += launch(call_, *kernel, memory, variables);
      continue;
    }
    const auto& call = std::get<Call>(steps_[step]);
    std::vector<ErasedElement> operands;
    for (const Call::Operand& input : call.inputs) operands.push_back(element_at(input, memory));
    call.function(operands, element_at(call.output, memory), call.number.value(variables));
  }

  each_storage(Storage::Kind::output, [&](int k, const Storage& storage) {
    if (memory[k].data != outputs[storage.argument].data)
      storage.engine->copy(memory[k], outputs[storage.argument]);
  });
  if (ranks_of_total_ != nullptr)
    of_slabs = ranks_of_total_->all_joined(call_, of_slabs, std::plus());
  return of_wholes + of_slabs;
}

ErasedElement computed(const char* call, const ErasedSpace::Handle& space,
                       const std::function<Field(Trace&)>& define) {
  ErasedElement result = ErasedElement::empty(space);
  Program(call, [&](Trace& trace) {
    trace.output(*space, trace.zero(*space) + define(trace));
  }).run({}, {&result.values, 1});
  return result;
}

}  // namespace tenspace::detail::fusion
