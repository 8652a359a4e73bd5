// Has no device code but the kernel that an inline function of a module launches.
import geometry;

void triple_three(int* values) { geometry::triple(values, 3); }
