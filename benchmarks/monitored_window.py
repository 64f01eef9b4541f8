"""Runs clview's window on $DISPLAY and monitors it through the CLVIEW_UI_STATE file."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path


def list_process_tree(process: int) -> list[int]:
    lists = Path(f"/proc/{process}/task").glob("*/children")
    children = [int(child) for child_list in lists for child in child_list.read_text().split()]
    return [process, *(member for child in children for member in list_process_tree(child))]


class MonitoredWindow:
    def __init__(self, command: Sequence[str | Path], scratch: Path) -> None:
        self.state = scratch.resolve() / "state.json"
        self.state.write_text('{"frames": 0, "settled": false}')
        environment = {**os.environ, "CLVIEW_UI_STATE": str(self.state), "XDG_CONFIG_HOME": str(self.state.parent)}
        self.process = subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)

    def __enter__(self) -> "MonitoredWindow":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()

    def wait_for_frames(self, frames: int, settled: bool = False, period: float = 0.004) -> int:
        """Waits until at least `frames` frames have been displayed, and returns the frame count."""
        deadline = time.monotonic() + 300
        while (state := json.loads(self.state.read_text()))["frames"] < frames or (settled and not state["settled"]):
            assert self.process.poll() is None, f"clview exited with status {self.process.returncode}"
            assert time.monotonic() < deadline, f"timeout waiting for frame {frames}"
            time.sleep(period)
        return int(state["frames"])

    def measure_reload_seconds(self, change: Callable[[], object]) -> float:
        """The seconds from the return of `change` to the next displayed frame."""
        frames = self.wait_for_frames(1, settled=True)
        change()
        start = time.monotonic()
        self.wait_for_frames(frames + 1)
        return time.monotonic() - start

    def run_xdotool(self, *actions: str) -> None:
        find = ["xdotool", "search", "--all", "--onlyvisible", "--pid", str(self.process.pid), "--name", "clview"]
        subprocess.run([*find, *actions], check=True)

    def get_resource_usage(self) -> tuple[float, float]:
        """Seconds of CPU time and resident MiB, of the process and its helpers."""
        rows = [
            Path(f"/proc/{pid}/stat").read_text().rsplit(")")[-1].split() for pid in list_process_tree(self.process.pid)
        ]
        seconds = sum(int(row[11]) + int(row[12]) for row in rows) / os.sysconf("SC_CLK_TCK")
        return seconds, sum(int(row[21]) for row in rows) * os.sysconf("SC_PAGE_SIZE") / 2**20
