"""A rendered film of a box with a different photo on each side."""

import clips
import cv2
import numpy as np

SIZE, RATE = (640, 360), 20
FOCAL, DEPTH, HALF = 800, 800, 75  # pixels
TURN, EMPTY, BACK, OTHER, BACK_AGAIN = SHOTS = (0, 12), (12, 14), (14, 17), (17, 20), (20, 23)
FRONT_AT, FRONT = 0.1, (25, 110, 150, 150)
HIDDEN = 8.4  # when it is wholly behind the pillar


def face(name):
    return cv2.resize(clips.photo(name, SIZE)[:, 140:500], (180, 180), interpolation=cv2.INTER_AREA)


def with_box(picture, x, degrees, names=("astronaut", "coffee", "cameraman", "coins")):
    for side, name in enumerate(names):
        angles = np.radians(degrees + 90 * side + np.array([-45, 45, 45, -45]))
        depth = DEPTH - HALF * 2**0.5 * np.cos(angles)
        places = np.stack([HALF * 2**0.5 * np.sin(angles), HALF * np.array([-1, -1, 1, 1])], axis=1)
        corners = places * FOCAL / depth[:, None] + [x, 185]
        if corners[1, 0] - corners[0, 0] > 1:
            picture = clips.laid_over(picture, face(name), corners)
    return picture


def backdrop(name, pan=0.0):
    return cv2.warpAffine(clips.photo(name, (800, 450)), np.float32([[1, 0, -pan], [0, 1, -40]]), SIZE)


def picture(time):
    if time < TURN[1]:
        # One whole turn, then behind the pillar and out again.
        x = np.interp(time, [0, 7, HIDDEN, 10, 12], [100, 130, 345, 540, 550])
        scene = with_box(backdrop("rabbit"), x, np.interp(time, [0, 0.3, 7, 12], [0, 0, -360, -380]))
        scene[:, 250:440] = clips.photo("rocket", SIZE)[:, 225:415]
        return scene
    if time < EMPTY[1]:
        return backdrop("rocket", 20 * (time - EMPTY[0]))
    if time < BACK[1]:
        return with_box(backdrop("stars"), 150 + 90 * (time - BACK[0]), 170 + 6 * (time - BACK[0]))
    if time < OTHER[1]:
        return with_box(backdrop("rocket"), 480 - 90 * (time - OTHER[0]), 10, ("cat", "rabbit", "cat", "rabbit"))
    return with_box(backdrop("rabbit", 45 * (time - BACK_AGAIN[0])), 320, 195 - 5 * (time - BACK_AGAIN[0]))


def write(path):
    return clips.write(path, picture, SHOTS[-1][1], RATE)
