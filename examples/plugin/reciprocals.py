#!/usr/bin/env python3
"""A pass as a script: x / 4.0 becomes x * 0.25. That is exact where the divisor is a power of two."""

import re
import sys

DIVISION = re.compile(
    r'(?P<divisor>%\d+) = loop.literal "(?P<digits>2|4|8|16)(\.0*)?(?P<exponent>[dD]0)?" : f64\n'
    r"(?P<result> *%\d+) = loop.binary div (?P<dividend>%\d+), (?P=divisor) : f64"
)


def multiplication(division: re.Match[str]) -> str:
    divisor, result, dividend = division.group("divisor", "result", "dividend")
    reciprocal = f"{1 / int(division['digits'])}{division['exponent'] or ''}"
    return (
        f'{divisor} = loop.literal "{reciprocal}" : f64\n'
        f"{result} = loop.binary mul {dividend}, {divisor} : f64"
    )


sys.stdout.write(DIVISION.sub(multiplication, sys.stdin.read()))
