"""A robot arm: forward kinematics, Jacobians, and reaching a point by gradient descent."""

import pytorch_kinematics as pk
import torch

from ._common import through, trained

PINS = ["pytorch-kinematics==0.10.0", "pytorch-seed==0.2.0", "arm-pytorch-utilities==0.5.0"]
ADOPT = ["pytorch_kinematics", "pytorch_seed", "arm_pytorch_utilities"]
NEEDS = ["absl-py", "lxml", "matplotlib", "pyyaml", "scipy"]

_JOINT = """<link name="l{1}"/><joint name="j{1}" type="{2}"><parent link="l{0}"/>
<child link="l{1}"/><origin xyz="0.1 0 0.3" rpy="0.2 0 0.1"/><axis xyz="{3}"/>
<limit lower="-2" upper="2" effort="1" velocity="1"/></joint>"""


def _arm():
    kinds = ("revolute", "0 0 1"), ("revolute", "0 1 0"), ("prismatic", "1 0 0")
    joints = "".join(_JOINT.format(index, index + 1, *kind) for index, kind in enumerate(kinds))
    text = f'<robot name="arm"><link name="l0"/>{joints}</robot>'
    return pk.build_serial_chain_from_urdf(text, "l3")


def poses():
    arm, angles = _arm(), torch.randn(4, 3)

    def pose(angles):
        matrices = arm.forward_kinematics(angles).get_matrix()
        return matrices, pk.matrix_to_quaternion(matrices[:, :3, :3])

    return arm.jacobian(angles), through(pose, angles)


def reaching():
    arm, angles = _arm(), torch.nn.ParameterList([torch.randn(2, 3)])
    tip, goal = torch.zeros(1, 3), torch.tensor([0.3, 0.2, 0.6])
    return trained(
        angles, lambda: (arm.forward_kinematics(angles[0]).transform_points(tip) - goal).norm()
    )
