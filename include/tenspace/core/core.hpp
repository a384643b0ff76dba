#pragma once

#include <tenspace/core/axes.hpp>
#include <tenspace/core/backend.hpp>
#include <tenspace/core/entry_type.hpp>
#include <tenspace/core/error.hpp>
#include <tenspace/core/graph.hpp>
#include <tenspace/core/layout.hpp>
#include <tenspace/core/memory.hpp>
#include <tenspace/core/queue.hpp>
#include <tenspace/core/runtime.hpp>
#include <tenspace/core/scalar.hpp>
#include <tenspace/core/shape.hpp>
#include <tenspace/core/slice.hpp>
