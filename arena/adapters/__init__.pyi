from .gymnasium import RockPaperScissorsEnv as RockPaperScissorsEnv
from .openspiel import OpenSpielBot as OpenSpielBot
