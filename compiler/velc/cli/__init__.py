"""The `velc` command."""


def main() -> None:
    """Signals are caught before the rest is imported, which takes long enough for a user to press Ctrl-C."""
    try:
        from velc.cli.signals import Signals

        signals = Signals()
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    from velc.cli.process import run

    run(signals)
