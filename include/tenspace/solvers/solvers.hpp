#pragma once

// Every solver starts from `x` and leaves its result there. It throws SpaceError for pieces whose
// spaces do not fit, and ValueError for an option out of range or an `x` that shares memory with
// the problem's data. `callback(iterate, progress)` runs after each iteration, unless it has an
// `interval()`, and may return false to stop.

#include <tenspace/solvers/admm.hpp>
#include <tenspace/solvers/bicgstab.hpp>
#include <tenspace/solvers/callback.hpp>
#include <tenspace/solvers/cg.hpp>
#include <tenspace/solvers/douglas_rachford.hpp>
#include <tenspace/solvers/fista.hpp>
#include <tenspace/solvers/gmres.hpp>
#include <tenspace/solvers/landweber.hpp>
#include <tenspace/solvers/lbfgs.hpp>
#include <tenspace/solvers/linear_system.hpp>
#include <tenspace/solvers/lsqr.hpp>
#include <tenspace/solvers/minres.hpp>
#include <tenspace/solvers/mlem.hpp>
#include <tenspace/solvers/pdhg.hpp>
#include <tenspace/solvers/progress_bar.hpp>
#include <tenspace/solvers/report.hpp>
#include <tenspace/solvers/state.hpp>
#include <tenspace/solvers/term.hpp>
