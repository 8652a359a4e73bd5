// A device function that only the device link can join to its caller.
#ifdef INCLUDE_ECHELON
#include <echelon/echelon.hpp>
#else
import echelon;
#endif

__device__ unsigned rank_from_elsewhere() { return echelon::block.rank(echelon::thread); }
