"""Reinforcement learning with PPO, SAC and DQN, then saving and loading each agent."""

from functools import partial

import numpy as np
import stable_baselines3 as sb3

from ._common import weights

PINS = ["stable-baselines3==2.9.2"]
ADOPT = ["stable_baselines3"]
NEEDS = ["cloudpickle", "gymnasium", "matplotlib", "pandas"]


def _learn(kind, task, **options):
    agent = kind("MlpPolicy", task, seed=0, policy_kwargs={"net_arch": [16]}, **options)
    agent.learn(40).save("agent")
    loaded = kind.load("agent")
    seen = np.ones(loaded.observation_space.shape, "float32")
    return weights(loaded.policy), loaded.predict(seen, deterministic=True)[0]


_REPLAY = {"learning_starts": 32, "batch_size": 8, "buffer_size": 100}
PROGRAMS = {
    "PPO": partial(_learn, sb3.PPO, "CartPole-v1", n_steps=20, batch_size=10, n_epochs=2),
    "SAC": partial(_learn, sb3.SAC, "Pendulum-v1", **_REPLAY),
    "DQN": partial(_learn, sb3.DQN, "CartPole-v1", **_REPLAY),
}
