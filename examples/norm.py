"""The C++ examples' RMS norm on PyTorch's tensors: called, tuned, and in a compiled model."""

# mypy: disable-error-code="import-not-found, untyped-decorator"

# [call]
from pathlib import Path

import echelon
import torch

program = echelon.Program.from_file(
    Path(__file__).parent / "kernels/serving.cuh",
    "--pre-include=cuda_bf16.h --pre-include=echelon/collectives.hpp",
)
rms = program.kernel_template("serving::rms")


def normalize(x: torch.Tensor, gain: torch.Tensor, threads: int = 256) -> torch.Tensor:
    rows, n = x.shape
    y = torch.empty_like(x)
    rms[n](x, gain, y, n, grid=rows, block=threads)
    return y


# [end]

x = torch.randn(4096, 2560, dtype=torch.bfloat16, device="cuda")
gain = torch.randn(2560, dtype=torch.bfloat16, device="cuda")
expected = torch.nn.functional.rms_norm(x, gain.shape, gain, 1e-5)
torch.testing.assert_close(normalize(x, gain), expected)

# [tune]
tuned = echelon.tune(
    "rms", [64, 128, 160, 320], lambda threads: normalize(x, gain, threads), problem=x.shape
)
print(tuned)
# [end]


# [operator]
@torch.library.custom_op("example::rms", mutates_args=())
def rms_operator(x: torch.Tensor, gain: torch.Tensor) -> torch.Tensor:
    return normalize(x.contiguous(), gain.contiguous(), tuned.best)


@rms_operator.register_fake
def _(x: torch.Tensor, gain: torch.Tensor) -> torch.Tensor:
    return x.new_empty(x.shape)


model = torch.compile(lambda x: 2 * rms_operator(x, gain), fullgraph=True)
# [end]

torch.testing.assert_close(model(x), 2 * expected)
print("norm: correct")
