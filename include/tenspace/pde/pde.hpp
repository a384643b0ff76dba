#pragma once

#include <tenspace/pde/assembly.hpp>
#include <tenspace/pde/boundaries.hpp>
#include <tenspace/pde/diffusion.hpp>
#include <tenspace/pde/fast_poisson.hpp>
#include <tenspace/pde/preconditioners.hpp>
