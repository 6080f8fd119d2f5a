"""The small pictures that a library keeps."""

import cv2
import numpy as np

from skimreel.media.compare import Pixels


def jpeg(picture: Pixels, quality: int = 70) -> bytes:
    stored = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", stored, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def from_jpeg(data: bytes) -> Pixels:
    return np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR))[..., ::-1].copy()
