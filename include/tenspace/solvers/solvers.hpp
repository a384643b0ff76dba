#pragma once

#include <tenspace/solvers/pdhg.hpp>
#include <tenspace/solvers/pdhg_step.hpp>
#include <tenspace/solvers/progress_bar.hpp>
#include <tenspace/solvers/report.hpp>
