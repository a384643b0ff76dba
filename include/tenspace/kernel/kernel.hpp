#pragma once

#include <tenspace/kernel/each.hpp>
#include <tenspace/kernel/grid_point.hpp>
#include <tenspace/kernel/lines.hpp>
#include <tenspace/kernel/locator.hpp>
#include <tenspace/kernel/map.hpp>
#include <tenspace/kernel/point.hpp>
#include <tenspace/kernel/reduce.hpp>
#include <tenspace/kernel/reduce_axes.hpp>
#include <tenspace/kernel/reducer.hpp>
#include <tenspace/kernel/scan.hpp>
#include <tenspace/kernel/sort.hpp>
#include <tenspace/kernel/source.hpp>
#include <tenspace/kernel/stencil.hpp>
#include <tenspace/kernel/team.hpp>
#include <tenspace/kernel/traversal.hpp>
#include <tenspace/kernel/values.hpp>
