"""What the other packages of Kibitz need from training."""

from kibitz.learn._loop import train_policy

__all__ = ["train_policy"]
