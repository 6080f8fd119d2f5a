"""Train the visual vocabularies on openly licensed pictures, none of which a benchmark uses.

In an empty folder on Debian 12, fetch and unpack the packages that src/skimreel/objects/CREDITS.md names:

    apt-get download PACKAGE...; for each in *.deb; do dpkg -x "$each" .; done
    uv run --project CLONE python CLONE/tools/make_vocabulary.py .

Stored indexes depend on the words, so raise `VOCABULARY` in objects/method.py before replacing them.
"""

import string
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.cluster.vq import kmeans2
from scipy.spatial import KDTree
from scipy.stats import ortho_group
from threadpoolctl import threadpool_limits

from skimreel.objects.features import describe
from skimreel.objects.regions import Kind, inverse, radius
from skimreel.objects.vocabulary import BITS, FILE, LEVELS, project

SCENES, SIZE, REGIONS = 700, (960, 720), 2600
WORDS = {Kind.CORNER: (128, 512), Kind.BLOB: (64, 256)}  # branches, and words on each


@cache
def pictures(folder):
    """Photographs that can fill a scene, the largest of each set of sizes; cut-out photographs; and drawings."""
    files = sorted(path for path in folder.rglob("*") if path.suffix in (".jpg", ".png") and not path.is_symlink())
    stamps, drawings = ([path for path in files if name in path.parts] for name in ("tuxpaint", "openclipart"))
    walls = sorted({*files} - {*stamps, *drawings}, key=lambda path: (path.stat().st_size, path))
    walls = {path.parent if "contents" in path.parts else path: path for path in walls if path.suffix == ".jpg"}
    drawings = [path for path in drawings if 20_000 < path.stat().st_size < 300_000]
    return [path for path in walls.values() if path.stat().st_size > 300_000], stamps, drawings


@cache
def wall(path):
    picture = Image.open(path).convert("L")
    picture.thumbnail((2400, 2400))
    return picture


def scene(folder, chance):
    """A part of a photograph, often with things and lettering on it."""
    walls, stamps, drawings = pictures(folder)
    ground = wall(chance.choice(walls))
    share = chance.uniform(0.35, 1)
    x, y = chance.uniform(0, 1 - share, 2) * ground.size
    picture = ground.resize(SIZE, box=(x, y, x + share * ground.width, y + share * ground.height))
    for _ in range(chance.integers(14)):
        thing = Image.open(chance.choice(stamps if chance.random() < 0.8 else drawings)).convert("RGBA")
        thing.thumbnail((chance.integers(120, 500),) * 2)
        picture.paste(thing, tuple(chance.integers(-50, SIZE).tolist()), thing)
    for _ in range(chance.integers(-3, 7)):
        text = "".join(chance.choice(list(string.ascii_letters + string.digits + " " * 8), 16))
        font, place = ImageFont.load_default(chance.integers(12, 70)), chance.integers(0, SIZE).tolist()
        ImageDraw.Draw(picture).text(place, text, int(chance.choice([0, 255])), font, stroke_width=chance.integers(2))
    return np.asarray(picture)


def filmed(picture, chance):
    soft = cv2.GaussianBlur(picture, (0, 0), chance.uniform(0.3, 1.5)) / 255
    lit = soft ** chance.uniform(0.6, 1.6) * 255 + chance.normal(0, 2, soft.shape)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(chance.integers(30, 90))]
    return cv2.imdecode(cv2.imencode(".jpg", lit.clip(0, 255).astype(np.uint8), quality)[1], 0)


def two_views(folder, seed):
    """A scene's descriptors from two viewpoints, and the differences between those of the same regions."""
    cv2.setNumThreads(1)
    threadpool_limits(1)
    chance = np.random.default_rng(seed)
    picture = scene(folder, chance)
    warp = cv2.getRotationMatrix2D((SIZE[0] / 2, SIZE[1] / 2), chance.uniform(-180, 180), chance.uniform(0.6, 1.2))
    warp[0] *= chance.uniform(0.6, 1)
    views = picture, cv2.warpAffine(picture, warp, SIZE, borderMode=cv2.BORDER_REFLECT)
    a, b = (describe(filmed(view, chance), REGIONS) for view in views)
    same = twins = np.zeros(0, int)
    if len(a) and len(b) >= 4:
        apart, near = KDTree(b.centre).query(a.centre @ warp[:, :2].T + warp[:, 2], 4)
        shape = warp[:, :2] @ a.shape
        misfit = np.linalg.norm(inverse(shape)[:, None] @ b.shape[near] - np.eye(2), axis=(2, 3))
        same, which = np.nonzero((apart < 0.25 * radius(shape)[:, None]) & (misfit < 0.5))
        twins = near[same, which]
    sift, differences = np.vstack([a.sift, b.sift]), a.sift[same] - b.sift[twins]
    return sift.astype(np.float16), np.append(a.kind, b.kind), differences, a.kind[same]


def mahalanobis_axes(sift, differences):
    """The directions in which regions differ most from each other, measured in how much each differs from itself."""
    noise, basis = np.linalg.eigh(differences.T @ differences / len(differences))
    whiten = basis / np.sqrt(noise + 0.5 * noise.mean())
    axes = whiten @ np.linalg.eigh(np.cov((sift @ whiten).T))[1][:, -BITS:]
    # A random turn spreads the variance evenly over the code's bits.
    return (axes @ ortho_group.rvs(BITS, random_state=0)).astype(np.float32)


def train(sift, differences, branch_count, leaf_count):
    sample = sift[:: max(1, len(sift) // 200_000)].astype(np.float32)
    mean, axes = sample.mean(axis=0), mahalanobis_axes(sample, differences)
    branches = kmeans2(project(sample, mean, axes), branch_count, 20, minit="points", seed=0)[0]
    points = np.vstack([project(part, mean, axes) for part in np.array_split(sift, 20)])
    branch = np.concatenate([kmeans2(part, branches, 1, minit="matrix")[1] for part in np.array_split(points, 20)])
    leaves = [kmeans2(points[branch == n], leaf_count, 10, minit="points", seed=0)[0] for n in range(branch_count)]
    leaves = np.rint(np.array(leaves) * LEVELS).clip(-127, 127).astype(np.int8)
    return {"mean": mean, "axes": axes, "branches": branches, "leaves": leaves}


def main():
    with ProcessPoolExecutor() as workers:
        views = list(workers.map(two_views, [Path(sys.argv[1])] * SCENES, range(SCENES)))
    sift, kinds, differences, paired_kinds = map(np.concatenate, zip(*views, strict=True))
    parts = {}
    for kind in Kind:
        print(f"{kind.name}: {(kinds == kind).sum():,} descriptors, {(paired_kinds == kind).sum():,} pairs")
        trained = train(sift[kinds == kind], differences[paired_kinds == kind], *WORDS[kind])
        parts |= {f"{kind.name}_{name}": part for name, part in trained.items()}
    np.savez_compressed(FILE, **parts)


if __name__ == "__main__":
    main()
