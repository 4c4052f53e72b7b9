"""Keep our files and sockets off the numbers of standard streams that were closed."""

import os


def reserve_standard_descriptors() -> None:
    """Or a solver's chatter could land in the output, and a child's redirections close its socket.

    Each stand-in is opened the wrong way round, so that using the stream is still an error.
    """
    for descriptor, mode in enumerate((os.O_WRONLY, os.O_RDONLY, os.O_RDONLY)):
        try:
            os.fstat(descriptor)
        except OSError:
            os.open(os.devnull, mode)  # it gets the lowest free number
