"""The ways a run fails on purpose."""


class InputError(ValueError):
    """The user's records, settings or arguments are wrong. Commands exit with status 2."""


class PublicInputError(InputError):
    """Its message quotes nothing from a cut's records, so it may go to logs."""


class StanError(RuntimeError):
    """Stan could not be installed, compiled or run. Commands exit with status 1."""


class ClusterError(OSError):
    """Dask's scheduler or workers are gone, or took too long. Commands exit with status 1."""


class StoreError(OSError):
    """A store could not be reached, or holds something damaged. Commands exit with status 1."""


class StoreUnreachable(StoreError):
    """A request failed, which says nothing about what the store holds."""
