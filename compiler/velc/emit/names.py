"""Every rule by which a user's text enters C: as an identifier, or in a comment. The result is always ASCII."""

import re
import unicodedata
from collections.abc import Iterable

MAX_LENGTH = 100

# NAME.h would hide one of these system headers from a program that has the bundle on its include path.
_HEADERS = """
    alloca assert complex ctype dirent endian errno fcntl features fenv inttypes iso646 limits locale malloc math
    memory newlib poll pthread sched semaphore setjmp signal stdalign stdarg stdatomic stdbit stdbool stdckdint stddef
    stdint stdio stdlib stdnoreturn string strings termios tgmath threads time uchar unistd wchar wctype
"""
# name_t or name_init would clash with a declaration in the C library's usual headers.
_STEMS = """
    blkcnt blksize caddr clock clockid cnd cpu_set daddr dev div double error fenv fexcept float fpos fsblkcnt fsfilcnt
    fsid gid id imaxdiv ino key ldiv lldiv loff max_align mbstate mode mtx nlink nullptr off pid ptrdiff quad register
    sem sig_atomic siginfo sigset sigval size socklen ssize stack suseconds thrd timer tss u_quad ucontext uid useconds
    wctrans wint
"""
_RESERVED = re.compile(
    "|".join([*_HEADERS.split(), *_STEMS.split()]) + r"|(u_?)?int(_least|_fast)?(\d+|ptr|max)|char\d+|pthread_\w+|\d\w*"
)


def bundle_name(stem: str) -> str:
    """NAME, for a task file with this stem. A NAME is its own NAME.

    `rooms9` stays as it is, `Café-2` gives `Cafe_2`, `2 rooms` gives `task_2_rooms`, and `pid` gives `task_pid`.
    A keyword such as `int` stays too, since NAME never stands alone in the code.
    """
    name = _identifier(stem) or "task"
    return _identifier(f"task_{name}") if _RESERVED.fullmatch(name.lower()) else name


def index_names(prefix: str, names: Iterable[str]) -> list[str]:
    """A distinct constant for each name: `θ` gives PREFIX_THETA, and `x` after `X` gives PREFIX_X_2."""
    taken: dict[str, None] = {}
    for name in names:
        constant = first = f"{prefix}_{_identifier(name) or 'unnamed'}".upper()
        copy = 1
        while constant in taken:
            copy += 1
            constant = f"{first}_{copy}"
        taken[constant] = None
    return list(taken)


def comment_text(text: str) -> str:
    """Text that cannot end a comment, splice a line or form a trigraph. Other characters appear as <U+03B8>."""
    return re.sub(r"[^A-Za-z0-9_ .+-]", lambda match: f"<U+{ord(match[0]):04X}>", text)


def _identifier(text: str) -> str:
    """ASCII letters and digits, joined by single underscores: C and C++ reserve leading and doubled ones."""
    spelled = "".join(map(_spell, unicodedata.normalize("NFKD", text)))
    return "_".join(re.findall("[A-Za-z0-9]+", spelled))[:MAX_LENGTH].rstrip("_")


def _spell(character: str) -> str:
    if character.isascii():
        return character
    if unicodedata.combining(character):
        return ""
    greek = re.fullmatch(r"GREEK \w+ LETTER (\w+)", unicodedata.name(character, ""))
    if greek:
        return f"_{greek[1].lower()}_"
    return f"_u{ord(character):04x}_" if character.isalnum() else "_"
