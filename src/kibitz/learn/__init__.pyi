from ._curve import CurvePoint
from ._duels import Duel
from ._train import train
from ._training import Training

__all__ = ["CurvePoint", "Duel", "Training", "train"]
