"""Compares our running of Python 2 with a real Python 2.7: `python -m bench.python2 PYTHON`.

It generates programs at random, runs each in both, and prints those whose results differ.
With `--record` it writes 2.7's results into the tests' file of programs instead.
"""

import argparse
import builtins
import json
import random
import re
import subprocess
from pathlib import Path
from typing import Any

from policies.python2.program import compile_python2, python2_builtins

RECORDED = Path(__file__).parents[1] / "tests" / "data" / "python2_programs.txt"
REFERENCE = """
import json, os, sys
out, sys.stdout, sys.stderr = sys.stdout, open(os.devnull, "w"), open(os.devnull, "w")
results = []
for program in json.load(sys.stdin):
    scope = {}
    try:
        exec program.encode("utf-8") + "\\n" in scope
        results.append(repr(scope["result"]))
    except Exception as error:
        results.append(type(error).__name__)
json.dump(results, out)
"""
START = """import math, random, string, operator, zlib
from collections import Counter, defaultdict
random.seed(1)
i, x, n, t, L, d, trail = 0, 0.5, 3, "RPSR", [2, 0, 1], {"R": 1, "P": 1, "S": 0}, []
"""
GRAMMAR = {
    "Int": "n|i|3|-7|2|017|len(<List>)|(<Int> / 2)|(<Int> / <Int>)|(<Int> % 5)|(<Int> - <Int>)|"
    "int(<Float>)|cmp(<Any>, <Any>)|random.randint(-3, 9)|random.randrange(1, 30, 4)|"
    "sum(<Dict>.values())|<Text>.count('R')|operator.div(<Int>, 3)|eval('n / 2')|(<Bool> + 1)|"
    "(hash(<Key>) % 97)|len(zlib.compress(<Text>))|reduce(operator.add, <Ints>, 0)",
    "Float": "x|2.5|-0.125|(<Int> / 4.0)|(<Float> / <Int>)|round(<Float>)|round(<Float>, 2)|"
    "math.floor(<Float>)|(math.ceil(<Float>) / 2)|random.random()|(round(<Int>) / 2)|"
    "(abs(<Float>) ** 0.5)|sum([0.1, <Float>, <Float>])|random.betavariate(1, 2)",
    "Text": "t|'R'|'PS'|''|(<Text> + <Text>)|str(<Float>)|`<Float>`|random.choice('RPS')|"
    "filter(lambda c: c <> 'R', <Text>)|string.join(<Text>, '')|''.join(set(<Text>))|"
    "<Text>.translate(string.maketrans('RPS', 'PSR'))|<Text>.encode('hex')[:6]|"
    "('%s' % <Float>)|'{0}'.format(<Float>)",
    "Bool": "(<Any> < <Any>)|(<Any> >= <Any>)|(<Any> <= <Any> < <Any>)|<Dict>.has_key(<Key>)|"
    "(<Int> > <Float>)|(<Any> <> <Any>)",
    "Key": "<Int>|<Text>|<Text>|<Float>|(<Text>, <Int>)",
    "Ints": "L|range(<Int> % 9)|map(abs, <Ints>)|[i / 2 for i in <Ints>]|<Dict>.values()|"
    "[n for n in <Int>, <Int> if n]|random.sample(range(40), 7)|(<Ints> + <Ints>)|"
    "sorted(<Ints>, lambda a, b: b - a)|filter(None, <Ints>)",
    "List": "<Ints>|[<Any>, <Any>, <Any>]|sorted(<List>)|sorted(<List>, reverse=True)|"
    "<Dict>.keys()|<Dict>.items()|zip(<List>, <Text>)|map(None, <List>, <Ints>)|"
    "list(set([<Key>, <Key>, <Key>]))|Counter(<Text>).most_common()|[k for k in <Dict>]|"
    "sorted(<Dict>.iteritems(), key=lambda (k, v): v)|list(<Dict>.viewitems())|"
    "(lambda **k: k.keys())(y=1, a=2, q=3, **dict.fromkeys(t))",
    "Dict": "d|{'R': <Int>, 'S': <Int>}|dict.fromkeys(<Ints>, 1)|<Dict>.copy()|"
    "{1: 0, 'RP': 1, 'SS': 2, (1, 2): 3, 'PR': 4, 2.5: 5, 'SP': <Int>}|"
    "dict((a + b, 1) for a in <Text> for b in 'RPS')|{k: 2 for k in <Text>}|"
    "dict(a=1, i=<Int>, q=3)",
    "Any": "None|<Int>|<Float>|<Text>|<List>|<Bool>|(<Any>, <Any>)|max(<Any>, <Any>)|"
    "min([<Any>, <Any>])|max(d, key=d.get)",
    "Statement": "trail.append(<Any>)|trail.append(<List>)|n = <Int>|n /= 2|x /= 3|t += <Text>[:3]|"
    "L = <Ints>|d[<Key>] = <Int>|d['R'] /= 2|print <Any>, <Any>|random.shuffle(L)|"
    "L.sort(cmp=lambda a, b: cmp(a % 3, b % 3))|if <Bool>: n += 1|exec 'n = n / 2 + 5'|"
    "for k in d: trail.append(k)|x **= 0.5|random.jumpahead(<Int>)",
}


def generate(rng: random.Random, kind: str, depth: int = 4) -> str:
    """Random text of one kind in the grammar."""
    forms = GRAMMAR[kind].split("|")
    if depth <= 0:
        forms = [form for form in forms if not re.search(r"<\w+>", form)] or forms
    return re.sub(r"<(\w+)>", lambda part: generate(rng, part[1], depth - 1), rng.choice(forms))


def program(seed: int) -> str:
    rng = random.Random(seed)
    lines = [generate(rng, "Statement") for _ in range(12)]
    return START + "\n".join(lines) + "\nresult = trail, i, x, n, t, L, d.items()"


def our_result(text: str) -> str:
    scope: dict[str, Any] = {"__builtins__": python2_builtins(vars(builtins))}
    try:
        exec(compile_python2(text, "program"), scope)
    except Exception as error:
        return type(error).__name__
    return repr(scope["result"])


def real_results(python: str, programs: list[str]) -> list[str]:
    sent = json.dumps(programs).encode()
    results = json.loads(subprocess.check_output([python, "-c", REFERENCE], input=sent))
    # Python 2 marks its long integers with an L.
    return [re.sub(r"(?<=\d)L\b", "", result) for result in results]


def record(python: str) -> None:
    programs = re.sub(r"\n>>> .*", "", RECORDED.read_text("utf-8")).strip().split("\n\n")
    pairs = zip(programs, real_results(python, programs), strict=True)
    RECORDED.write_text("\n".join(f"{text}\n>>> {result}\n" for text, result in pairs), "utf-8")


def compare(python: str, seeds: range) -> int:
    """The number of programs that differ."""
    programs = [program(seed) for seed in seeds]
    differing = finished = 0
    for seed, text, real in zip(seeds, programs, real_results(python, programs), strict=True):
        finished += real[0] == "("
        if (ours := our_result(text)) != real:
            differing += 1
            print(f"# seed {seed}\n{text}\n# 2.7:  {real}\n# ours: {ours}\n")
    print(f"{differing} of {len(seeds)} programs differ; 2.7 ran {finished} to their end.")
    return differing


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="the path of a Python 2.7")
    parser.add_argument("--programs", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0, help="the seed of the first program")
    parser.add_argument("--record", action="store_true")
    options = parser.parse_args()
    if options.record:
        record(options.python)
    else:
        seeds = range(options.seed, options.seed + options.programs)
        raise SystemExit(compare(options.python, seeds) > 0)
