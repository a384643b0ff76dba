#pragma once

#include <tenspace/solvers/admm.hpp>
#include <tenspace/solvers/cg.hpp>
#include <tenspace/solvers/douglas_rachford.hpp>
#include <tenspace/solvers/fista.hpp>
#include <tenspace/solvers/iteration.hpp>
#include <tenspace/solvers/landweber.hpp>
#include <tenspace/solvers/lbfgs.hpp>
#include <tenspace/solvers/mlem.hpp>
#include <tenspace/solvers/pdhg.hpp>
#include <tenspace/solvers/pdhg_step.hpp>
#include <tenspace/solvers/problem.hpp>
#include <tenspace/solvers/progress_bar.hpp>
#include <tenspace/solvers/report.hpp>
#include <tenspace/solvers/state.hpp>
#include <tenspace/solvers/steps.hpp>
#include <tenspace/solvers/term.hpp>
