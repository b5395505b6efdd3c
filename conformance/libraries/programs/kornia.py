"""Colour spaces, filters, and geometry: warps, rotations, homographies, epipolar and cameras."""

from functools import partial

import torch
from kornia import color, filters, geometry

from ._common import through

PINS = ["kornia==0.9.2", "kornia-rs==0.2.0"]
ADOPT = ["kornia"]
NEEDS = ["packaging"]


def _rand(*shape):
    return torch.rand(*shape, dtype=torch.float64)


def _on_image(function, *arguments):
    return through(lambda image: function(image, *arguments), _rand(2, 3, 12, 14))


def _there_and_back(space):
    def convert(image):
        there = getattr(color, f"rgb_to_{space}")(image)
        return there, getattr(color, f"{space}_to_rgb")(there)

    return _on_image(convert)


SPACES = "bgr grayscale hls hsv lab linear_rgb luv xyz ycbcr yuv".split()
OF_AN_IMAGE = [
    (color.sepia_from_rgb,),
    (color.rgb_to_yuv420,),
    (color.rgb_to_raw, color.CFA.BG),
    (filters.bilateral_blur, 3, 0.1, (1.5, 1.5)),
    (filters.blur_pool2d, 3),
    (filters.box_blur, (3, 5)),
    (filters.canny,),
    (filters.gaussian_blur2d, (5, 5), (1.5, 1.0)),
    (filters.laplacian, 3),
    (filters.max_blur_pool2d, 3),
    (filters.median_blur, (3, 3)),
    (filters.motion_blur, 5, 35.0, 0.5),
    (filters.sobel,),
    (filters.spatial_gradient, "diff", 2),
    (filters.unsharp_mask, (3, 3), (1.5, 1.5)),
    (geometry.build_laplacian_pyramid, 2),
    (geometry.center_crop, (6, 8)),
    (geometry.conv_soft_argmax2d,),
    (geometry.hflip,),
    (geometry.pyrup,),
    (geometry.resize, (7, 9), "bicubic"),
    (geometry.spatial_soft_argmax2d,),
]


def guided_blur():
    return _on_image(lambda image: filters.guided_blur(image, image.flip(1), 3, 0.1))


def rotate():
    return through(geometry.rotate, _rand(2, 3, 12, 14), _rand(2) * 90)


def warp_perspective():
    def warp(image, source, target):
        matrix = geometry.get_perspective_transform(source, target)
        return matrix, geometry.warp_perspective(image, matrix, (8, 9))

    corners = torch.tensor([[[0.0, 0], [13, 0], [13, 11], [0, 11]]])
    return through(warp, _rand(1, 3, 12, 14), corners + _rand(1, 4, 2), corners + _rand(1, 4, 2))


def thin_plate_spline():
    def warp(image, source, target):
        return geometry.warp_image_tps(image, source, *geometry.get_tps_transform(target, source))

    return through(warp, _rand(1, 3, 8, 8), _rand(1, 5, 2), _rand(1, 5, 2))


def rotations():
    def convert(axis_angle):
        matrix = geometry.axis_angle_to_rotation_matrix(axis_angle)
        quaternion = geometry.rotation_matrix_to_quaternion(matrix)
        euler = geometry.euler_from_quaternion(*quaternion.unbind(-1))
        return matrix, quaternion, euler, geometry.quaternion_to_axis_angle(quaternion)

    return through(convert, _rand(5, 3) * 3 - 1.5)


def lie_groups():
    def compose(first, second):
        motion = geometry.liegroup.Se3.exp(first) * geometry.liegroup.Se3.exp(second).inverse()
        return motion.matrix(), motion.log()

    return through(compose, _rand(3, 6), _rand(3, 6))


def homography():
    return through(geometry.find_homography_dlt, _rand(2, 8, 2), _rand(2, 8, 2))


def epipolar():
    def distances(first, second):
        matrix = geometry.find_fundamental(first, second)
        return geometry.sampson_epipolar_distance(first, second, matrix)

    return through(distances, _rand(2, 10, 2), _rand(2, 10, 2))


def cameras():
    def look(depth, points):
        camera = torch.tensor([[[5.0, 0, 3], [0, 5, 2], [0, 0, 1]]], dtype=torch.float64)
        return geometry.depth_to_normals(depth, camera), geometry.project_points(points, camera)

    return through(look, _rand(1, 1, 5, 6) + 1, _rand(1, 3) + 1)


PROGRAMS = {
    **{space: partial(_there_and_back, space) for space in SPACES},
    **{call[0].__name__: partial(_on_image, *call) for call in OF_AN_IMAGE},
}
