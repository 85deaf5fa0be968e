"""Text to syntax trees, one for each statement."""

import re
from collections.abc import Collection
from functools import cache
from pathlib import Path

from lark import Lark, Token, UnexpectedCharacters, UnexpectedToken

from velc.language import appearance, diagnosis, limits
from velc.language.source import Branch, Source

_STACK_PER_LEVEL = 4
"""The most entries that one level of nesting puts on the parser's stack."""
UNRESERVED = frozenset({"hidden", "output", "cost"})
"""Keywords that may also be names. The grammar declares each as a terminal, in capitals."""
_WORD_FOLLOWS = re.compile(r"[ \t]+[\w.]")


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", keep_all_tokens=True, tree_class=Branch)


def parse(source: Source, tokens_before: int) -> tuple[list[Branch], int]:
    """The statements, and the count of tokens in this file and those read before it."""
    appearance.check_lines(source)
    parser = _parser().parse_interactive(source.text)
    stack = parser.parser_state.state_stack
    read: list[Token] = []
    named: set[str] = set()
    room, deepest = limits.TOKENS.most - tokens_before, _STACK_PER_LEVEL * limits.NESTING.most
    try:
        for token in parser.lexer_thread.lex(parser.parser_state):  # type: ignore[no-untyped-call]
            if len(token) > limits.WORD.most or len(read) >= room or len(stack) > deepest:
                limits.TOKENS.check(tokens_before + len(read) + 1, source.place(token))
                limits.WORD.check(len(token), source.place(token))
                limits.NESTING.check(len(stack), source.place(token))
            if token.type == "NAME" and not (token.isascii() and token.isidentifier()):
                token = appearance.plain_name(source, token)
            if token.value in UNRESERVED:
                acceptable = parser.choices()  # type: ignore[no-untyped-call]
                if _is_keyword(source, token, acceptable, token.value in named):
                    token = Token.new_borrow_pos(token.upper(), token.value, token)
                else:
                    named.add(token.value)
            parser.feed_token(token)
            read.append(token)
        statements: list[Branch] = parser.feed_eof().children  # type: ignore[no-untyped-call]
    except UnexpectedCharacters as error:
        raise diagnosis.stray_character(source.at(error.line, error.column)) from None
    except UnexpectedToken as error:
        raise diagnosis.stray_token(source, read, error.token, error.expected) from None
    appearance.check_words(source, read)
    return statements, tokens_before + len(read)


def _is_keyword(source: Source, word: Token, acceptable: Collection[str], is_named: bool) -> bool:
    """Whether an unreserved word is a keyword here. It never is where a name can stand, so no valid file changes.

    In a file that has it as a name too, `2 cost - x` is a product that lacks its `*`, and not the start of a statement.
    """
    if "NAME" in acceptable or word.upper() not in acceptable:
        return False
    return not is_named or source.starts_line(word) or bool(_WORD_FOLLOWS.match(source.text, word.end_pos or 0))
