// Built by nvcc into the fatbin and the object file that the tests link.
__device__ float twice(float x) { return x * 2.5F; }
