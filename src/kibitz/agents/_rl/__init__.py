"""Actions and observations for reinforcement learning."""
