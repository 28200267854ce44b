"""The cover image of a book, as a JPEG that audio players accept."""

import io
from pathlib import Path

from PIL import Image, ImageOps

from festoon.story.books.archive import open_archive
from festoon.story.books.epub import Package
from festoon_core.errors import FestoonError

MAX_SIDE_PIXELS = 1400
MAX_IMAGE_PIXELS = 64_000_000
IMAGE_FORMATS = ("JPEG", "PNG", "GIF", "WEBP")


def read_cover(path: Path) -> bytes:
    """Return the image at `path`, or the cover of the EPUB or the first page of the PDF there.

    Raises:
        FestoonError: `path` is not a regular file, or holds no valid image.
    """
    if not path.is_file():
        raise FestoonError("the cover is missing, or is not a regular file", path)
    with path.open("rb") as file:
        header = file.read(5)
        file.seek(0)
        if header == b"%PDF-":
            from festoon.story.books.pdf import open_pdf

            with open_pdf(file, path) as document:
                page = document[0]
                return _encode_jpeg(page.render(MAX_SIDE_PIXELS / max(page.get_size())).to_pil())
        if not header.startswith(b"PK"):
            return _convert_image(file, path)
        with open_archive(file, path) as archive:
            if not (name := Package(archive).find_cover_member()):
                raise FestoonError("the book has no cover image", path)
            return _convert_image(io.BytesIO(archive.read_member(name)), path)


def _convert_image(file: io.BufferedIOBase, path: Path) -> bytes:
    try:
        with Image.open(file, formats=IMAGE_FORMATS) as image:  # type: ignore[arg-type]
            if image.width * image.height > MAX_IMAGE_PIXELS:
                raise Image.DecompressionBombError
            return _encode_jpeg(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError:
        message = f"the cover exceeds the limit of {MAX_IMAGE_PIXELS:,} pixels"
    except OSError, ValueError, SyntaxError:
        message = f"the cover is damaged, or is not one of {', '.join(IMAGE_FORMATS)}"
    raise FestoonError(message, path)


def _encode_jpeg(image: Image.Image) -> bytes:
    image = image.convert("RGBA")
    image.thumbnail((MAX_SIDE_PIXELS, MAX_SIDE_PIXELS))
    opaque, buffer = Image.new("RGB", image.size, "white"), io.BytesIO()
    opaque.paste(image, mask=image)
    opaque.save(buffer, "JPEG", quality=88)
    return buffer.getvalue()
