#pragma once

#include <tenspace/space/custom_metric.hpp>
#include <tenspace/space/derived_structure.hpp>
#include <tenspace/space/element.hpp>
#include <tenspace/space/erased_space.hpp>
#include <tenspace/space/gather.hpp>
#include <tenspace/space/grid.hpp>
#include <tenspace/space/inner.hpp>
#include <tenspace/space/norm.hpp>
#include <tenspace/space/phantom.hpp>
#include <tenspace/space/space_domain.hpp>
#include <tenspace/space/structure.hpp>
#include <tenspace/space/tensor_space.hpp>
#include <tenspace/space/weighted_sum.hpp>
#include <tenspace/space/weighting.hpp>
