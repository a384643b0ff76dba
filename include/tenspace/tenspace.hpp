#pragma once

#include <tenspace/array/array.hpp>
#include <tenspace/core/core.hpp>
#include <tenspace/functionals/functionals.hpp>
#include <tenspace/imaging/imaging.hpp>
#include <tenspace/io/io.hpp>
#include <tenspace/kernel/kernel.hpp>
#include <tenspace/linalg/linalg.hpp>
#include <tenspace/math/math.hpp>
#include <tenspace/operators/operators.hpp>
#include <tenspace/pde/pde.hpp>
#include <tenspace/solvers/solvers.hpp>
#include <tenspace/space/space.hpp>

#ifdef TENSPACE_HAS_MPI
#include <tenspace/distributed/distributed.hpp>
#endif
