"""The one error that is the user's to mend."""


class UserError(ValueError):
    """Bad input or a bad setting. The message names the cause and what to do; it is shown as it is."""
