"""Image error metrics, and a test of whether two images agree."""

from dataclasses import dataclass

import numpy as np


def compute_error_weights(converged: np.ndarray) -> np.ndarray:
    return 1 / (np.square(converged) + np.square(0.1 * converged.mean()))


def compute_error(image: np.ndarray, converged: np.ndarray) -> float:
    """The relative squared error by which efficiency is defined."""
    return float(np.mean(np.square(image - converged) * compute_error_weights(converged), dtype=np.float64))


def estimate_error(image: np.ndarray, others: list[np.ndarray], weights: np.ndarray) -> float:
    """Estimates the same error without a reference, from two other images with independent noise.

    In the mean of (image - first) * (image - second), only the variance of `image` remains.
    """
    first, second = others
    return float(np.mean((image - first) * (image - second) * weights, dtype=np.float64))


def estimate_pair_error(first: np.ndarray, second: np.ndarray, weights: np.ndarray) -> float:
    """Estimates the error of two images that differ only in their seed."""
    return float(np.mean(np.square(first - second) * weights, dtype=np.float64)) / 2


def apply_box_filter(image: np.ndarray) -> np.ndarray:
    """The 3 x 3 mean, which lets a noisy image replace the reference in the error weights."""
    padded, (height, width) = np.pad(image, ((1, 1), (1, 1), (0, 0)), "edge"), image.shape[:2]
    return sum((padded[y : y + height, x : x + width] for y in range(3) for x in range(3)), 0 * image) / 9


def downsample(image: np.ndarray, columns: int, rows: int) -> np.ndarray:
    """Averages over a grid of blocks."""
    for axis, count in enumerate((rows, columns)):
        edges = np.arange(count + 1) * image.shape[axis] // count
        lengths = np.diff(edges).astype(np.float32).reshape([-1] + [1] * (2 - axis))
        image = np.add.reduceat(image, edges[:-1], axis) / lengths
    return image


@dataclass
class Agreement:
    grid: tuple[int, int]
    mean: float  # the largest relative difference of a channel's mean
    median: float  # of the blocks' relative differences
    percentile_95: float
    matches: bool


def compare_images(image: np.ndarray, reference: np.ndarray, noisy: bool) -> Agreement:
    """Compares 16 x 9 blocks. Noisy images that fail are compared again with two coarser grids."""
    mean = float(np.max(np.abs(image.mean((0, 1), np.float64) / reference.mean((0, 1), np.float64) - 1)))
    for grid in [(16, 9), (8, 5), (4, 3)] if noisy and mean < 0.02 else [(16, 9)]:
        blocks, expected = (downsample(pixels, *grid).sum(2) for pixels in (image, reference))
        floor = 0.05 * max(np.median(expected), 1e-9)
        median, percentile_95 = map(float, np.percentile(np.abs(blocks - expected) / (expected + floor), [50, 95]))
        if matches := mean < 0.02 and median < 0.03 and percentile_95 < 0.1:
            break
    return Agreement(grid, mean, median, percentile_95, matches)
