"""Made-up pictures, and the changes that a copy of a picture must survive."""

import io
import random

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont, ImageOps

Turn = Image.Transpose


def encoded(picture, form="PNG", **options):
    stream = io.BytesIO()
    picture.save(stream, form, **options)
    return stream.getvalue()


def scene(seed, size=(240, 180)):
    """Overlapping shapes of every size, which is roughly how a photograph's spectrum falls."""
    rng = random.Random(seed)
    picture = Image.new("RGB", size, "grey")
    draw = ImageDraw.Draw(picture)
    for number in range(120):
        x, y, reach = rng.uniform(0, size[0]), rng.uniform(0, size[1]), size[0] / (1 + number) ** 0.6
        corners = [(x + rng.uniform(-reach, reach), y + rng.uniform(-reach, reach)) for _ in range(4)]
        draw.polygon(corners, tuple(rng.randint(20, 220) for _ in range(3)))
    return picture


def page(seed):
    """Pages share their margins, their type and the places of their lines."""
    rng, font = random.Random(seed), ImageFont.load_default(11)
    picture = Image.new("L", (420, 594), "white")
    draw = ImageDraw.Draw(picture)
    for top in range(50, 540, 16):
        words = ("".join(rng.choices("eeetttaaooinnshrdlcumwfgyp", k=rng.randint(2, 9))) for _ in range(16))
        draw.text((45, top), " ".join(words), "black", font)
    draw.rectangle((375, 0, 420, 594), "white")
    return picture.convert("RGB")


def scan(seed):
    """Slices share a bright rim on black, and differ in the folds inside it."""
    rng = np.random.default_rng(seed)
    folds = Image.fromarray(rng.integers(70, 150, (28, 28), np.uint8)).resize((224, 224), Image.BICUBIC)
    y, x = (np.mgrid[:224, :224] - 112) / rng.normal([100, 84], 1)[:, None, None]
    radius = np.hypot(x, y)
    greys = np.select([radius < 0.86, radius < 0.92, radius < 1], [np.asarray(folds, int), 25, 230], 0)
    return Image.fromarray(greys.astype(np.uint8)).convert("RGB")


def stroke(seed):
    """Like a handwritten 1: tiny, and with little to tell it from the next."""
    rng = random.Random(seed)
    picture = Image.new("L", (224, 224))
    points = [(112 + rng.gauss(0, 5) + (112 - y) * 0.3, y + rng.gauss(0, 4)) for y in range(32, 200, 32)]
    ImageDraw.Draw(picture).line(points, 255, rng.randint(16, 26), "curve")
    return picture.reduce(8)


def _scaled(picture, x, y):
    return picture.resize((round(picture.width * x), round(picture.height * y)))


def _cropped(picture, shares):
    return ImageOps.crop(picture, tuple(map(round, np.multiply(shares, picture.size * 2))))


def _padded(picture, x, y, rng):
    colour = rng.choice(["black", "white", (114, 114, 114)])
    return ImageOps.expand(picture, (round(picture.width * x), round(picture.height * y)), colour)


# Each change is at the far end of its range, unless its name says otherwise.
CHANGES = {
    "JPEG at quality 30": lambda p, rng: Image.open(io.BytesIO(encoded(p, "JPEG", quality=30))),
    "resized to a quarter": lambda p, rng: _scaled(p, 0.25, 0.25),
    "squashed by a third": lambda p, rng: _scaled(p, *rng.sample([1, 2 / 3], 2)),
    "mirrored": lambda p, rng: p.transpose(rng.choice([Turn.FLIP_LEFT_RIGHT, Turn.FLIP_TOP_BOTTOM])),
    "turned": lambda p, rng: p.transpose(rng.choice([Turn.ROTATE_90, Turn.ROTATE_180, Turn.ROTATE_270])),
    "30% brighter": lambda p, rng: ImageEnhance.Brightness(p).enhance(1.3),
    "30% darker": lambda p, rng: ImageEnhance.Brightness(p).enhance(0.7),
    "contrast by 30%": lambda p, rng: ImageEnhance.Contrast(p).enhance(rng.choice([0.7, 1.3])),
    "blurred by 2 px": lambda p, rng: p.filter(ImageFilter.GaussianBlur(2)),
    "grey": lambda p, rng: p.convert("L"),
    "5% off every side": lambda p, rng: _cropped(p, [0.05] * 4),
    "5% off some sides": lambda p, rng: _cropped(p, [rng.choice([0, 0.05]) for _ in range(4)]),
    "0 to 5% off each side": lambda p, rng: _cropped(p, [rng.uniform(0, 0.05) for _ in range(4)]),
    "border of 15%": lambda p, rng: _padded(p, 0.15, 0.15, rng),
    "letterbox of 1 to 15%": lambda p, rng: _padded(p, *rng.sample([0, rng.uniform(0.01, 0.15)], 2), rng),
}
