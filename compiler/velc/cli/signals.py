"""Ctrl-C, SIGTERM and a closed terminal each unwind a command, so that it stops its workers and tidies up."""

import os
import signal
import sys

_STOPPING = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
_RESEND_SECONDS = 0.02


class Signals:
    """`received` is the first that came. Before a `with`, signals are only noted, and after it they kill."""

    def __init__(self) -> None:
        self.received: int | None = None
        self._unwinds = False
        self._caught = [each for each in _STOPPING if signal.getsignal(each) != signal.SIG_IGN]  # as under `nohup`
        for each in self._caught:
            signal.signal(each, self._receive)
        sys.unraisablehook = self._resend

    def __enter__(self) -> None:
        self._unwinds = True
        if self.received:
            self._receive(self.received, None)

    def __exit__(self, *_: object) -> None:
        self._unwinds = False
        for each in self._caught:
            signal.signal(each, signal.SIG_DFL)

    def _receive(self, number: int, _: object) -> None:
        self.received = self.received or number
        if self._unwinds:
            raise KeyboardInterrupt

    def _resend(self, dropped: "sys.UnraisableHookArgs") -> None:
        """Python drops an exception that is raised in a finaliser, and every import runs one."""
        if self.received and dropped.exc_type is KeyboardInterrupt:
            from threading import Timer

            Timer(_RESEND_SECONDS, os.kill, (os.getpid(), self.received)).start()
        else:
            sys.__unraisablehook__(dropped)
