# python: 3
import random

output = random.choice("RPS" + input)
