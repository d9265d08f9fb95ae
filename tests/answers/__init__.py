"""The course's answers, worked out without the app, under "lesson id/step id".

ANSWERS holds a question's number, or the index of its right choice, or a function of the revealed scene that gives one.
SOLVED holds what must be true of the scene once a challenge is met.
"""

from answers import losses, training

ANSWERS = losses.ANSWERS | training.ANSWERS
SOLVED = losses.SOLVED | training.SOLVED
