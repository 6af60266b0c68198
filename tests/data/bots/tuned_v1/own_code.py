"""The original policy, unbeaten in a search of 1 trial by `rps tune`."""

from meta.ensemble import Ensemble
from meta.pool import Variants
from meta.selectors import TopRows
from policies.frequency import Frequency

from agent.namespaces import UserCode

user_code = UserCode(globals(), [])

user_mine = user_code.run('user_mine', r'''
import user_hh as hh
''')

user_hh = user_code.run('user_hh', r'''
def g(n): return n%3
''')

user_mine = user_code.run('user_mine', r'''
def f(mine, theirs): return hh.g(len(mine))
''')

policy = Ensemble([Variants([Frequency(), user_mine.f])], TopRows())
