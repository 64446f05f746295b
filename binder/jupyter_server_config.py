"""Server settings for a small shared machine: one thread, and lessons that give memory back.

postBuild copies this file into the environment. A start on one's own computer doesn't use it.
"""

import os
from contextlib import suppress
from typing import Any

import psutil
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from tornado.ioloop import PeriodicCallback

MB = 2**20
# JupyterHub, and so Binder, gives a user's limit in bytes. The part that the kernels don't get is
# for the server, and for what a running lesson takes between two checks.
KERNEL_BUDGET = 0.65 * int(os.environ.get("MEM_LIMIT") or 2048 * MB)
# A lesson that was opened but not run is smaller than this, and not worth stopping.
UNUSED_KERNEL = 120 * MB


class ThriftyKernelManager(AsyncMappingKernelManager):
    """Stops the least recently used idle kernels when all together hold too much memory.

    It goes by measured memory, twice a second. An idle time-out would be too slow for a fast
    student, and a count at each start would miss one who opens six lessons and then runs them.
    """

    _watch: PeriodicCallback | None = None
    _held: dict[str, int] = {}  # bytes, at the previous check

    async def start_kernel(self, **kwargs: Any) -> str:  # type: ignore[override]  # noqa: ANN401
        if self._watch is None:
            self._watch = PeriodicCallback(self.free_memory, 500)
            self._watch.start()
        return await super().start_kernel(**kwargs)

    async def free_memory(self) -> None:
        """Stop one kernel if over budget: never a busy one, nor the idle one used last."""
        kernels: dict[str, Any] = {key: self.get_kernel(key) for key in self.list_kernel_ids()}
        held = {key: memory_of(kernel) for key, kernel in kernels.items()}
        # A kernel can fill its memory before it gets to say that it is busy.
        growing = {key for key in held if held[key] > self._held.get(key, 0) + 10 * MB}
        self._held = held
        if sum(held.values()) <= KERNEL_BUDGET:
            return
        idle = [
            (kernel.last_activity, key)
            for key, kernel in kernels.items()
            if held[key] > UNUSED_KERNEL and kernel.execution_state == "idle" and key not in growing
        ]
        if len(idle) > 1:
            _, oldest = min(idle)
            self.log.warning("Stopping idle kernel %s to free %d MB", oldest, held[oldest] // MB)
            await self.shutdown_kernel(oldest)


def memory_of(kernel: Any) -> int:  # noqa: ANN401
    """Resident bytes of a kernel and its workers; 0 while it starts or stops."""
    total = 0
    if pid := getattr(kernel.provisioner, "pid", None):
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            for member in [process, *process.children(recursive=True)]:
                total += member.memory_info().rss
    return total


# Kernels inherit these. The libraries see all the host's cores, but a user gets only one.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

c = get_config()  # type: ignore[name-defined]  # noqa: F821
c.ServerApp.kernel_manager_class = ThriftyKernelManager
