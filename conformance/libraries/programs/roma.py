"""Rotations in 3D: conversions, Procrustes, interpolation and rigid registration."""

import roma
import torch

from ._common import through

PINS = ["roma==1.8.0"]
ADOPT = ["roma"]


def conversions():
    def there_and_back(vectors):
        matrices = roma.rotvec_to_rotmat(vectors)
        quaternions = roma.rotmat_to_unitquat(matrices)
        return roma.unitquat_to_rotvec(quaternions), roma.rotmat_to_euler("xyz", matrices)

    return through(there_and_back, torch.randn(6, 3))


def procrustes():
    return through(roma.special_procrustes, torch.randn(4, 3, 3))


def interpolation():
    ends = roma.random_unitquat(3), roma.random_unitquat(3)
    return through(roma.unitquat_slerp, *ends, torch.linspace(0.1, 0.9, 4))


def registration():
    return through(roma.rigid_points_registration, torch.randn(2, 8, 3), torch.randn(2, 8, 3))
