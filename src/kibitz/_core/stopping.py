"""The cancel token, as the table knows it."""

from kibitz._core.jobs.cancelling import CancelToken

Stop = CancelToken
