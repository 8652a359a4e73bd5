#ifdef WITH_CHECK
#include <echelon/check.hpp>
#endif
