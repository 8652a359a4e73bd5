; sine.bc is this file through llvm-as 8.
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@scale = addrspace(4) externally_initialized global float 1.0

declare float @__nv_sinf(float)

define float @scaled_sine(float %x) {
  %scale = load float, float addrspace(4)* @scale
  %sine = call float @__nv_sinf(float %x)
  %product = fmul float %sine, %scale
  ret float %product
}

define void @sine(float* %x) {
  %before = load float, float* %x
  %after = call float @scaled_sine(float %before)
  store float %after, float* %x
  ret void
}

!nvvm.annotations = !{!0}
!0 = !{void (float*)* @sine, !"kernel", i32 1}
!nvvmir.version = !{!1}
!1 = !{i32 2, i32 0}
