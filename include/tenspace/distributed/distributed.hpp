#pragma once

// Link tenspace::mpi for these.

#include <tenspace/distributed/communicator.hpp>
#include <tenspace/distributed/partitioned.hpp>
