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


def with_object(backdrop, seed):
    picture, rng = backdrop.copy(), random.Random(seed)
    x, y = 55 + seed % 6 * 23, 20 + seed // 6 * 30
    ImageDraw.Draw(picture).ellipse((x, y, x + 16, y + 16), rng.choice(["black", "white"]), "red", 2)
    return picture


def form(seed):
    """A printed form, with other entries for each seed."""
    picture, rng = page(0), random.Random(seed)
    draw = ImageDraw.Draw(picture)
    for top in range(80, 500, 64):
        draw.rectangle((200, top, 370, top + 24), "white", "black")
        draw.text((205, top + 2), "".join(rng.choices("MWil mo", k=12)), "black", ImageFont.load_default(17))
    return picture


def chart(seed):
    """A curve over a map, which is the same for each seed."""
    picture, rng = scene(0), random.Random(seed)
    ImageDraw.Draw(picture).line([(x, rng.uniform(50, 130)) for x in range(40, 201, 40)], "black", 2)
    return picture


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


def _rotated(picture, low, high, rng):
    angle = rng.choice([-1, 1]) * rng.uniform(low, high)
    return picture.rotate(angle, Image.BICUBIC, rng.random() < 0.3, fillcolor=rng.choice(["black", "white"]))


def _sheared(picture, rng):
    shear = rng.choice([-0.2, 0.2])
    matrix = (1, shear, -shear * picture.height / 2, 0, 1, 0)
    return picture.transform(picture.size, Image.Transform.AFFINE, matrix, Image.BICUBIC)


def _window(picture, share, rng):
    left, top = (rng.uniform(0, 1 - share) for _ in range(2))
    return _cropped(picture, [left, top, 1 - share - left, 1 - share - top])


def _recoloured(picture, rng):
    hue, *rest = picture.convert("HSV").split()
    turn = rng.choice([-18, 18])  # of 256
    return Image.merge("HSV", [hue.point(lambda value: (value + turn) % 256), *rest]).convert("RGB")


def watermarked(picture, rng):
    """A line of text, solid or translucent, a quarter to a half as wide as the picture."""
    layer = Image.new("RGBA", picture.size)
    font = ImageFont.load_default(picture.width * rng.uniform(0.05, 0.09))
    place = rng.uniform(0, 0.5) * picture.width, rng.uniform(0, 0.85) * picture.height
    colour = (*[rng.choice([0, 255, 255])] * 3, rng.choice([130, 255]))
    ImageDraw.Draw(layer).text(place, f"shop{rng.randrange(100)}.com", colour, font)
    return Image.alpha_composite(picture.convert("RGBA"), layer).convert("RGB")


def tiles(picture, rng):
    """Two windows of one size that share half of their area."""
    low, high = [0, 0, 0, 0], [0, 0, 0, 0]
    axis = rng.randrange(2)
    low[axis + 2] = high[axis] = 1 / 3
    return _cropped(picture, low), _cropped(picture, high)


CHANGES |= {
    "turned by 3°": lambda p, rng: _rotated(p, 3, 3, rng),
    "turned by 5° to 30°": lambda p, rng: _rotated(p, 5, 30, rng),
    "sheared by 0.2": _sheared,
    "20% off two sides": lambda p, rng: _cropped(p, [0.2 * each for each in rng.sample([0, 0, 1, 1], 4)]),
    "cropped to 60%": lambda p, rng: _window(p, 0.6, rng),
    "mirrored, cropped and turned": lambda p, rng: _rotated(
        ImageOps.mirror(_window(p, 0.85, rng)), 0, 15, rng
    ),
    "hue turned by 25°": _recoloured,
    "watermarked": watermarked,
}
